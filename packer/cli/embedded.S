// Compiles NAME.bin, from this folder of the build tree, into kpack. The files for the other CPU are
// empty in a build without a cross compiler.
.macro embed name
  .section .rodata
  .globl kpack_\name\()_start, kpack_\name\()_end
kpack_\name\()_start:
  .incbin "\name\().bin"
kpack_\name\()_end:
.endm

.irp part, launcher, shim, audit, preload, probe, redirector, starter
  embed own_\part
  embed other_\part
.endr
embed python
embed launcher_notices
embed packer_notices
embed commit

.section .note.GNU-stack, "", %progbits
