// libc's dlmopen goes by its return address to choose a search path, so the wrapper must jump to it
// and not call it. C++ has no portable way to insist on that.

        .text
        .globl  dlmopen
        .type   dlmopen, %function
dlmopen:
        .cfi_startproc
#if defined(__x86_64__)
        endbr64
        subq    $24, %rsp
        .cfi_adjust_cfa_offset 24
        movq    %rdi, (%rsp)
        movq    %rsi, 8(%rsp)
        movq    %rdx, 16(%rsp)
        call    furrow_note_dlmopen
        movq    (%rsp), %rdi
        movq    8(%rsp), %rsi
        movq    16(%rsp), %rdx
        addq    $24, %rsp
        .cfi_adjust_cfa_offset -24
        jmp     *%rax
#elif defined(__aarch64__)
        hint    #34  // bti c
        stp     x29, x30, [sp, #-48]!
        .cfi_adjust_cfa_offset 48
        .cfi_rel_offset x29, 0
        .cfi_rel_offset x30, 8
        stp     x0, x1, [sp, #16]
        str     x2, [sp, #32]
        bl      furrow_note_dlmopen
        mov     x16, x0
        ldp     x0, x1, [sp, #16]
        ldr     x2, [sp, #32]
        ldp     x29, x30, [sp], #48
        .cfi_adjust_cfa_offset -48
        .cfi_restore x29
        .cfi_restore x30
        br      x16
#endif
        .cfi_endproc
        .size   dlmopen, . - dlmopen

        .section .note.GNU-stack, "", %progbits
