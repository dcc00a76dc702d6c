//go:build !purego

#include "textflag.h"

// An Entry is the 32-bit words Row, Col and Code; a Run adds Len.

// func addTileAVX2(y, x, weights []float64, entries []offset.Entry, runs []offset.Run)
TEXT ·addTileAVX2(SB), NOSPLIT, $0-120
	MOVQ  y_base+0(FP), DI
	MOVQ  x_base+24(FP), SI
	MOVQ  weights_base+48(FP), R8
	MOVQ  entries_base+72(FP), R9
	MOVQ  entries_len+80(FP), R10
	TESTQ R10, R10
	JZ    runs

entry:
	MOVL        (R9), AX
	MOVL        4(R9), BX
	MOVL        8(R9), CX
	VMOVSD      (DI)(AX*8), X1
	VMOVSD      (R8)(CX*8), X0
	VFMADD231SD (SI)(BX*8), X0, X1
	VMOVSD      X1, (DI)(AX*8)
	ADDQ        $12, R9
	DECQ        R10
	JNZ         entry

runs:
	MOVQ  runs_base+96(FP), R9
	MOVQ  runs_len+104(FP), R10
	TESTQ R10, R10
	JZ    done

run:
	MOVL         (R9), AX
	MOVL         4(R9), BX
	MOVL         8(R9), DX
	MOVL         12(R9), CX
	LEAQ         (DI)(AX*8), AX
	LEAQ         (SI)(BX*8), BX
	VBROADCASTSD (R8)(DX*8), Y0
	SUBQ         $8, CX
	JLT          four

eight:
	VMOVUPD     (AX), Y1
	VMOVUPD     32(AX), Y2
	VFMADD231PD (BX), Y0, Y1
	VFMADD231PD 32(BX), Y0, Y2
	VMOVUPD     Y1, (AX)
	VMOVUPD     Y2, 32(AX)
	ADDQ        $64, AX
	ADDQ        $64, BX
	SUBQ        $8, CX
	JGE         eight

	// The three lowest bits of CX still count what is left.
four:
	TESTQ       $4, CX
	JZ          two
	VMOVUPD     (AX), Y1
	VFMADD231PD (BX), Y0, Y1
	VMOVUPD     Y1, (AX)
	ADDQ        $32, AX
	ADDQ        $32, BX

two:
	TESTQ       $2, CX
	JZ          one
	VMOVUPD     (AX), X1
	VFMADD231PD (BX), X0, X1
	VMOVUPD     X1, (AX)
	ADDQ        $16, AX
	ADDQ        $16, BX

one:
	TESTQ       $1, CX
	JZ          next
	VMOVSD      (AX), X1
	VFMADD231SD (BX), X0, X1
	VMOVSD      X1, (AX)

next:
	ADDQ $16, R9
	DECQ R10
	JNZ  run
	VZEROUPPER

done:
	RET
