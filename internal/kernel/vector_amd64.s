//go:build !purego

#include "textflag.h"

// Each loop takes eight elements at a time, then the rest one by one with the
// same roundings. AX is the index and CX the length.

// func scaleAVX2(dst []float64, a float64, x []float64)
TEXT ·scaleAVX2(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	VBROADCASTSD a+24(FP), Y0
	MOVQ x_base+32(FP), SI
	XORQ AX, AX
	MOVQ CX, BX
	ANDQ $-8, BX
	JMP  test8

loop8:
	VMULPD (SI)(AX*8), Y0, Y2
	VMULPD 32(SI)(AX*8), Y0, Y3
	VMOVUPD Y2, (DI)(AX*8)
	VMOVUPD Y3, 32(DI)(AX*8)
	ADDQ $8, AX

test8:
	CMPQ AX, BX
	JLT  loop8
	JMP  test1

loop1:
	VMULSD (SI)(AX*8), X0, X2
	VMOVSD X2, (DI)(AX*8)
	INCQ AX

test1:
	CMPQ AX, CX
	JLT  loop1
	VZEROUPPER
	RET

// func combineAVX2(dst []float64, a float64, x []float64, b float64, y []float64)
TEXT ·combineAVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	VBROADCASTSD a+24(FP), Y0
	MOVQ x_base+32(FP), SI
	VBROADCASTSD b+56(FP), Y1
	MOVQ y_base+64(FP), DX
	XORQ AX, AX
	MOVQ CX, BX
	ANDQ $-8, BX
	JMP  test8

loop8:
	VMULPD (SI)(AX*8), Y0, Y2
	VFMADD231PD (DX)(AX*8), Y1, Y2
	VMULPD 32(SI)(AX*8), Y0, Y3
	VFMADD231PD 32(DX)(AX*8), Y1, Y3
	VMOVUPD Y2, (DI)(AX*8)
	VMOVUPD Y3, 32(DI)(AX*8)
	ADDQ $8, AX

test8:
	CMPQ AX, BX
	JLT  loop8
	JMP  test1

loop1:
	VMULSD (SI)(AX*8), X0, X2
	VFMADD231SD (DX)(AX*8), X1, X2
	VMOVSD X2, (DI)(AX*8)
	INCQ AX

test1:
	CMPQ AX, CX
	JLT  loop1
	VZEROUPPER
	RET

// func mulAVX2(dst, x, y []float64)
TEXT ·mulAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ x_base+24(FP), SI
	MOVQ y_base+48(FP), DX
	XORQ AX, AX
	MOVQ CX, BX
	ANDQ $-8, BX
	JMP  test8

loop8:
	VMOVUPD (SI)(AX*8), Y2
	VMULPD (DX)(AX*8), Y2, Y2
	VMOVUPD 32(SI)(AX*8), Y3
	VMULPD 32(DX)(AX*8), Y3, Y3
	VMOVUPD Y2, (DI)(AX*8)
	VMOVUPD Y3, 32(DI)(AX*8)
	ADDQ $8, AX

test8:
	CMPQ AX, BX
	JLT  loop8
	JMP  test1

loop1:
	VMOVSD (SI)(AX*8), X2
	VMULSD (DX)(AX*8), X2, X2
	VMOVSD X2, (DI)(AX*8)
	INCQ AX

test1:
	CMPQ AX, CX
	JLT  loop1
	VZEROUPPER
	RET

// func mulAddAVX2(dst, x, y, z []float64)
TEXT ·mulAddAVX2(SB), NOSPLIT, $0-96
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ x_base+24(FP), SI
	MOVQ y_base+48(FP), DX
	MOVQ z_base+72(FP), R8
	XORQ AX, AX
	MOVQ CX, BX
	ANDQ $-8, BX
	JMP  test8

loop8:
	VMOVUPD (R8)(AX*8), Y2
	VMOVUPD (SI)(AX*8), Y0
	VFMADD231PD (DX)(AX*8), Y0, Y2
	VMOVUPD 32(R8)(AX*8), Y3
	VMOVUPD 32(SI)(AX*8), Y0
	VFMADD231PD 32(DX)(AX*8), Y0, Y3
	VMOVUPD Y2, (DI)(AX*8)
	VMOVUPD Y3, 32(DI)(AX*8)
	ADDQ $8, AX

test8:
	CMPQ AX, BX
	JLT  loop8
	JMP  test1

loop1:
	VMOVSD (R8)(AX*8), X2
	VMOVSD (SI)(AX*8), X0
	VFMADD231SD (DX)(AX*8), X0, X2
	VMOVSD X2, (DI)(AX*8)
	INCQ AX

test1:
	CMPQ AX, CX
	JLT  loop1
	VZEROUPPER
	RET

// func dotAVX2(x, y []float64) float64
TEXT ·dotAVX2(SB), NOSPLIT, $0-56
	MOVQ x_base+0(FP), SI
	MOVQ x_len+8(FP), CX
	MOVQ y_base+24(FP), DX
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3
	XORQ AX, AX
	MOVQ CX, BX
	ANDQ $-16, BX
	JMP  test16

	// Four sums hide the latency of an addition.
loop16:
	VMOVUPD (SI)(AX*8), Y4
	VFMADD231PD (DX)(AX*8), Y4, Y0
	VMOVUPD 32(SI)(AX*8), Y4
	VFMADD231PD 32(DX)(AX*8), Y4, Y1
	VMOVUPD 64(SI)(AX*8), Y4
	VFMADD231PD 64(DX)(AX*8), Y4, Y2
	VMOVUPD 96(SI)(AX*8), Y4
	VFMADD231PD 96(DX)(AX*8), Y4, Y3
	ADDQ $16, AX

test16:
	CMPQ AX, BX
	JLT  loop16
	VADDPD Y1, Y0, Y0
	VADDPD Y3, Y2, Y2
	VADDPD Y2, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPD X1, X0, X0
	VHADDPD X0, X0, X0
	JMP  test1

loop1:
	VMOVSD (SI)(AX*8), X4
	VFMADD231SD (DX)(AX*8), X4, X0
	INCQ AX

test1:
	CMPQ AX, CX
	JLT  loop1
	VMOVSD X0, ret+48(FP)
	VZEROUPPER
	RET

// func raiseAVX2(dst, x []float64)
TEXT ·raiseAVX2(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ x_base+24(FP), SI
	XORQ AX, AX
	MOVQ CX, BX
	ANDQ $-8, BX
	JMP  test8

loop8:
	VMOVUPD (SI)(AX*8), Y2
	VMAXPD (DI)(AX*8), Y2, Y2
	VMOVUPD 32(SI)(AX*8), Y3
	VMAXPD 32(DI)(AX*8), Y3, Y3
	VMOVUPD Y2, (DI)(AX*8)
	VMOVUPD Y3, 32(DI)(AX*8)
	ADDQ $8, AX

test8:
	CMPQ AX, BX
	JLT  loop8
	JMP  test1

loop1:
	VMOVSD (SI)(AX*8), X2
	VMAXSD (DI)(AX*8), X2, X2
	VMOVSD X2, (DI)(AX*8)
	INCQ AX

test1:
	CMPQ AX, CX
	JLT  loop1
	VZEROUPPER
	RET

// func lowerAVX2(dst, x []float64)
TEXT ·lowerAVX2(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ x_base+24(FP), SI
	XORQ AX, AX
	MOVQ CX, BX
	ANDQ $-8, BX
	JMP  test8

loop8:
	VMOVUPD (SI)(AX*8), Y2
	VMINPD (DI)(AX*8), Y2, Y2
	VMOVUPD 32(SI)(AX*8), Y3
	VMINPD 32(DI)(AX*8), Y3, Y3
	VMOVUPD Y2, (DI)(AX*8)
	VMOVUPD Y3, 32(DI)(AX*8)
	ADDQ $8, AX

test8:
	CMPQ AX, BX
	JLT  loop8
	JMP  test1

loop1:
	VMOVSD (SI)(AX*8), X2
	VMINSD (DI)(AX*8), X2, X2
	VMOVSD X2, (DI)(AX*8)
	INCQ AX

test1:
	CMPQ AX, CX
	JLT  loop1
	VZEROUPPER
	RET
