; SPDX-License-Identifier: MIT
; RUN (SHIELDED) selects

; LLVM 16 would fold an extension into the first two choices, but not into the third.
; SHIELDED: freeze <8 x i32> %loaded
; SHIELDED: freeze <4 x i1> %fixed
; SHIELDED-NOT: freeze
define void @choose(ptr %a, ptr %b, <8 x i1> %c, <4 x i1> %d, <8 x i32> %other) {
  %x = load <8 x i32>, ptr %a
  %y = load <8 x i32>, ptr %b
  %loaded = select <8 x i1> %c, <8 x i32> %x, <8 x i32> %y
  %fixed = select <4 x i1> %d, <4 x i1> <i1 0, i1 1, i1 1, i1 0>, <4 x i1> <i1 1, i1 1, i1 0, i1 0>
  %mixed = select <8 x i1> %c, <8 x i32> %x, <8 x i32> %other
  ret void
}
