//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// LOAD takes the arrays out of the product in AX, and leaves its matrix in DX.
#define LOAD \
	MOVQ product_Matrix(AX), DX; \
	MOVQ Matrix_Cols(DX), R8; \
	MOVQ Matrix_Codes(DX), R9; \
	MOVQ Matrix_Weights(DX), R10; \
	MOVQ Matrix_Rows(DX), R11; \
	MOVQ product_scales(AX), R12; \
	MOVQ product_rhs(AX), R13

// ENTRY adds entry AX to X0, and compares the next with the end of the row.
#define ENTRY \
	MOVWLZX (R9)(AX*2), R14; \
	MOVL (R8)(AX*4), R15; \
	VMOVSD (R10)(R14*8), X1; \
	VFMADD231SD (SI)(R15*8), X1, X0; \
	INCL AX; \
	CMPL AX, DX

// ROW leaves the value of row BX in X0, and moves on to the next.
#define ROW \
	MOVL 4(R11)(BX*4), DX; \
	VXORPD X0, X0, X0; \
	CMPL AX, DX; \
	JEQ scale; \
entry: \
	ENTRY; \
	JEQ scale; \
	ENTRY; \
	JEQ scale; \
	ENTRY; \
	JEQ scale; \
	ENTRY; \
	JNE entry; \
scale: \
	VMULSD (R12)(BX*8), X0, X0; \
	TESTQ R13, R13; \
	JZ summed; \
	VADDSD (R13)(BX*8), X0, X0; \
summed: \
	INCL BX

// func applyChainFMA(p *product, dst, x []float64, lo, hi uint32)
TEXT ·applyChainFMA(SB), NOSPLIT, $0-64
	MOVQ p+0(FP), AX
	MOVQ dst_base+8(FP), DI
	MOVQ x_base+32(FP), SI
	LOAD
	MOVL lo+56(FP), BX
	MOVL hi+60(FP), CX
	MOVL (R11)(BX*4), AX

state:
	ROW
	VMOVSD X0, -8(DI)(BX*8)
	CMPL BX, CX
	JNE  state
	RET

// func applyChoicesFMA(p *product, dst, x []float64, lo, hi uint32, sign, worst float64)
TEXT ·applyChoicesFMA(SB), NOSPLIT, $16-80
	MOVQ p+0(FP), AX
	MOVQ dst_base+8(FP), DI
	MOVQ x_base+32(FP), SI
	LOAD
	VMOVSD sign+64(FP), X3
	VMOVSD worst+72(FP), X4

	// CX points at the end of the current state's rows, and DI at its value.
	MOVQ Matrix_Choices(DX), CX
	MOVL hi+60(FP), AX
	LEAQ (DI)(AX*8), AX
	MOVQ AX, end-8(SP)
	MOVL lo+56(FP), AX
	LEAQ (DI)(AX*8), DI
	MOVL (CX)(AX*4), BX
	LEAQ 4(CX)(AX*4), CX
	MOVL (R11)(BX*4), AX

state:
	VMOVAPD X4, X2
	CMPL BX, (CX)
	JEQ  chosen

row:
	ROW
	VMULSD X3, X0, X0
	VMINSD X0, X2, X2
	CMPL BX, (CX)
	JNE  row

chosen:
	VMULSD X3, X2, X2
	VMOVSD X2, (DI)
	ADDQ $4, CX
	ADDQ $8, DI
	CMPQ DI, end-8(SP)
	JNE  state
	RET
