// Calls a variadic function with an array's words as its arguments, which C++ can do only for a
// count that is known when it is compiled. All are pushed, and the first popped into registers.

        .text
        .p2align 2
        .globl  furrow_call_with_words
        .hidden furrow_call_with_words
        .type   furrow_call_with_words, %function
furrow_call_with_words:
        .cfi_startproc
#if defined(__x86_64__)
        pushq   %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        movq    %rsp, %rbp
        .cfi_def_cfa_register %rbp
        movq    %rdi, %r11
1:      pushq   -8(%rsi, %rdx, 8)
        decq    %rdx
        jnz     1b
        popq    %rdi
        popq    %rsi
        popq    %rdx
        popq    %rcx
        popq    %r8
        popq    %r9
        xorl    %eax, %eax  // no vector arguments
        call    *%r11
        leave
        .cfi_def_cfa %rsp, 8
#elif defined(__aarch64__)
        stp     x29, x30, [sp, #-16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
        mov     x29, sp
        .cfi_def_cfa_register x29
        mov     x16, x0
        add     x1, x1, x2, lsl #3
1:      ldp     x3, x4, [x1, #-16]!
        stp     x3, x4, [sp, #-16]!
        subs    x2, x2, #2
        b.ne    1b
        ldp     x0, x1, [sp], #16
        ldp     x2, x3, [sp], #16
        ldp     x4, x5, [sp], #16
        ldp     x6, x7, [sp], #16
        blr     x16
        mov     sp, x29
        ldp     x29, x30, [sp], #16
        .cfi_def_cfa sp, 0
        .cfi_restore x29
        .cfi_restore x30
#endif
        ret
        .cfi_endproc
        .size   furrow_call_with_words, . - furrow_call_with_words

        .section .note.GNU-stack, "", %progbits
