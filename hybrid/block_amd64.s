//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// R9 walks a list, of which R10 elements are left. A diagonal is taken eight
// elements at a time; the three lowest bits of CX then count what remains.

// func addAVX2(y, x []float64, b *block)
TEXT ·addAVX2(SB), NOSPLIT, $0-56
	MOVQ  y_base+0(FP), DI
	MOVQ  x_base+24(FP), SI
	MOVQ  b+48(FP), R8
	MOVQ  block_entries(R8), R9
	MOVQ  (block_entries+8)(R8), R10
	TESTQ R10, R10
	JZ    runs

entry:
	MOVL entry_row(R9), AX
	MOVL entry_col(R9), BX
	VMOVSD (DI)(AX*8), X1
	VMOVSD entry_weight(R9), X0
	VFMADD231SD (SI)(BX*8), X0, X1
	VMOVSD X1, (DI)(AX*8)
	ADDQ $entry__size, R9
	DECQ R10
	JNZ  entry

runs:
	MOVQ  block_runs(R8), R9
	MOVQ  (block_runs+8)(R8), R10
	TESTQ R10, R10
	JZ    bands

run:
	MOVL entry_row(R9), AX
	MOVL entry_col(R9), BX
	MOVQ run_length(R9), CX
	VBROADCASTSD entry_weight(R9), Y0
	LEAQ (DI)(AX*8), AX
	LEAQ (SI)(BX*8), BX
	SUBQ $8, CX
	JLT  run4

run8:
	VMOVUPD (AX), Y1
	VFMADD231PD (BX), Y0, Y1
	VMOVUPD 32(AX), Y2
	VFMADD231PD 32(BX), Y0, Y2
	VMOVUPD Y1, (AX)
	VMOVUPD Y2, 32(AX)
	ADDQ $64, AX
	ADDQ $64, BX
	SUBQ $8, CX
	JGE  run8

run4:
	TESTQ $4, CX
	JZ    run2
	VMOVUPD (AX), Y1
	VFMADD231PD (BX), Y0, Y1
	VMOVUPD Y1, (AX)
	ADDQ $32, AX
	ADDQ $32, BX

run2:
	TESTQ $2, CX
	JZ    run1
	VMOVUPD (AX), X1
	VFMADD231PD (BX), X0, X1
	VMOVUPD X1, (AX)
	ADDQ $16, AX
	ADDQ $16, BX

run1:
	TESTQ $1, CX
	JZ    runDone
	VMOVSD (AX), X1
	VFMADD231SD (BX), X0, X1
	VMOVSD X1, (AX)

runDone:
	ADDQ $run__size, R9
	DECQ R10
	JNZ  run

bands:
	MOVQ  block_bands(R8), R9
	MOVQ  (block_bands+8)(R8), R10
	TESTQ R10, R10
	JZ    done

band:
	MOVL band_row(R9), AX
	MOVL band_col(R9), BX
	MOVQ band_weights(R9), DX
	MOVQ (band_weights+8)(R9), CX
	LEAQ (DI)(AX*8), AX
	LEAQ (SI)(BX*8), BX
	SUBQ $8, CX
	JLT  band4

band8:
	VMOVUPD (AX), Y1
	VMOVUPD (DX), Y0
	VFMADD231PD (BX), Y0, Y1
	VMOVUPD 32(AX), Y2
	VMOVUPD 32(DX), Y0
	VFMADD231PD 32(BX), Y0, Y2
	VMOVUPD Y1, (AX)
	VMOVUPD Y2, 32(AX)
	ADDQ $64, AX
	ADDQ $64, BX
	ADDQ $64, DX
	SUBQ $8, CX
	JGE  band8

band4:
	TESTQ $4, CX
	JZ    band2
	VMOVUPD (AX), Y1
	VMOVUPD (DX), Y0
	VFMADD231PD (BX), Y0, Y1
	VMOVUPD Y1, (AX)
	ADDQ $32, AX
	ADDQ $32, BX
	ADDQ $32, DX

band2:
	TESTQ $2, CX
	JZ    band1
	VMOVUPD (AX), X1
	VMOVUPD (DX), X0
	VFMADD231PD (BX), X0, X1
	VMOVUPD X1, (AX)
	ADDQ $16, AX
	ADDQ $16, BX
	ADDQ $16, DX

band1:
	TESTQ $1, CX
	JZ    bandDone
	VMOVSD (AX), X1
	VMOVSD (DX), X0
	VFMADD231SD (BX), X0, X1
	VMOVSD X1, (AX)

bandDone:
	ADDQ $band__size, R9
	DECQ R10
	JNZ  band

done:
	VZEROUPPER
	RET

// func substituteAVX2(y, scale []float64, b *block)
TEXT ·substituteAVX2(SB), NOSPLIT, $0-56
	MOVQ  y_base+0(FP), DI
	MOVQ  scale_base+24(FP), SI
	MOVQ  b+48(FP), R8
	MOVQ  block_entries(R8), R9
	MOVQ  (block_entries+8)(R8), R10
	TESTQ R10, R10
	JZ    runs

entry:
	MOVL entry_row(R9), AX
	MOVL entry_col(R9), BX
	VMOVSD entry_weight(R9), X0
	VMULSD (SI)(AX*8), X0, X0
	VMOVSD (DI)(AX*8), X1
	VFMADD231SD (DI)(BX*8), X0, X1
	VMOVSD X1, (DI)(AX*8)
	ADDQ $entry__size, R9
	DECQ R10
	JNZ  entry

runs:
	MOVQ  block_runs(R8), R9
	MOVQ  (block_runs+8)(R8), R10
	TESTQ R10, R10
	JZ    done

run:
	MOVL entry_row(R9), AX
	MOVL entry_col(R9), BX
	MOVQ run_length(R9), CX
	VBROADCASTSD entry_weight(R9), Y0
	LEAQ (SI)(AX*8), DX
	LEAQ (DI)(AX*8), AX
	LEAQ (DI)(BX*8), BX
	SUBQ $4, CX
	JLT  run2

run4:
	VMULPD (DX), Y0, Y2
	VMOVUPD (AX), Y1
	VFMADD231PD (BX), Y2, Y1
	VMOVUPD Y1, (AX)
	ADDQ $32, AX
	ADDQ $32, BX
	ADDQ $32, DX
	SUBQ $4, CX
	JGE  run4

run2:
	TESTQ $2, CX
	JZ    run1
	VMULPD (DX), X0, X2
	VMOVUPD (AX), X1
	VFMADD231PD (BX), X2, X1
	VMOVUPD X1, (AX)
	ADDQ $16, AX
	ADDQ $16, BX
	ADDQ $16, DX

run1:
	TESTQ $1, CX
	JZ    runDone
	VMULSD (DX), X0, X2
	VMOVSD (AX), X1
	VFMADD231SD (BX), X2, X1
	VMOVSD X1, (AX)

runDone:
	ADDQ $run__size, R9
	DECQ R10
	JNZ  run
	VZEROUPPER

done:
	RET
