// What compilers seldom write. Each function leaves a result where its argument points.
    .arch armv8.3-a+sve
    .text
    .balign 4

.macro function name
    .globl \name
    .type \name, %function
\name:
.endm

function reaches_far_data
    adrp x16, counter
    add x16, x16, :lo12:counter
    ldr x17, [x16]
    ldr q0, 1f
    ldr d1, 1f + 8
    ldr xzr, 1f
    prfm pldl1keep, 1f
    adr x1, 1f + 1
    ldrb w1, [x1]
    mov x2, v0.d[0]
    fmov x3, d1
    add x1, x1, x17
    add x2, x2, x3
    add x1, x1, x2
    str x1, [x0]
    ret
    .balign 16
1:  .quad 0x200, 30

// Adds 1 five times, by compare and swap, and then fails once to swap.
function swaps_exclusively
    mov x1, 0
1:  add x2, x1, 1
2:  ldaxr x3, [x0]
    cmp x3, x1
    b.ne 3f
    stlxr w4, x2, [x0]
    cbnz w4, 2b
    fadd d0, d0, d0
    cmp x2, 5
    csel x1, x2, xzr, ne
    b 1b
3:  clrex
    ret

function signs_its_pointers
    paciasp
    str x30, [sp, -16]!
    adr x1, 1f
    paciza x1
    blraaz x1
    ldr x30, [sp], 16
    retaa
1:  mov x1, 9
    str x1, [x0]
    ret

// Leaves 1 if the far ends of a vector, a predicate and the first-fault register outlive a new block.
function keeps_sve_state
    index z31.d, 1, 1
    ptrue p15.d
    ptrue p0.b, vl3
    wrffr p0.b
    b 1f
1:  rdffr p0.b
    mov p1.b, p15.b
    lastb x1, p1, z31.d
    decd x1
    incp x1, p0.b
    sub x1, x1, 2
    str x1, [x0]
    ret

// With three lanes of singles active, or none.
function adds_under_predicates
    ptrue p1.s, vl3
    pfalse p2.b
    fadd z0.s, p1/m, z0.s, z1.s
    fadd z0.s, p2/m, z0.s, z1.s
    movprfx z0.s, p1/z, z2.s
    fmla z0.s, p1/m, z1.s, z1.s
    fmul z0.h, z0.h, z1.h
    faddv s0, p1, z1.s
    faddv s0, p2, z1.s
    fcmne p1.s, p1/z, z3.s, z3.s
    ret

    .balign 65536
function spare_code
    .fill 65536, 1, 0

    .data
    .balign 8
counter: .quad 4000

    .section .note.GNU-stack, "", %progbits
