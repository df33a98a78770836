// Starts the table `encodings`. A row is the distances from its start to two strings and to the two ends of
// the instruction's code. A zero ends the table.
    .section .note.GNU-stack, "", %progbits
    .section .rodata.encodings, "a"
    .balign 4
    .globl encodings
encodings:

.macro row expected, text
1:  .long 2f - 1b, 3f - 1b, 4f - 1b, 5f - 1b
    .pushsection .rodata
2:  .asciz "\expected"
3:  .asciz "\text"
    .balign 4
4:  \text
5:  .popsection
.endm
