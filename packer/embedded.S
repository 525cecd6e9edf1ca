.macro embed name
  .section .rodata
  .globl kpack_\name\()_start, kpack_\name\()_end
kpack_\name\()_start:
  .incbin "\name\().bin"
kpack_\name\()_end:
.endm

embed launcher
embed shim
embed audit
embed preload
embed probe
embed redirector
embed python

.section .note.GNU-stack, "", %progbits
