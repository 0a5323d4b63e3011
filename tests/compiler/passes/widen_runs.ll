; SPDX-License-Identifier: MIT
; RUN (SMALL) --local-size 8 --small-buffers syncs varying homes loops
; RUN (LARGE) --local-size 8 syncs varying homes loops

; With small buffers, two 32-bit indices that differ by one lead to neighbouring elements.
; SMALL-LABEL: @__ferry_wide(
; SMALL: @llvm.masked.store.v16f32

; With large ones they may not. The lanes still store by their stride, and need no scatter.
; LARGE-LABEL: @__ferry_wide(
; LARGE-NOT: {{scatter|masked.store}}
; LARGE: ret i32
define void @__ferry_body(ptr %args, ptr %item, i64 %id, i64 %id1, i64 %id2, ptr %in, ptr %out) {
  %from = getelementptr float, ptr %in, i64 %id
  %x = load float, ptr %from
  %l = trunc i64 %id to i32
  %even = shl i32 %l, 1
  %first = sext i32 %even to i64
  %to = getelementptr float, ptr %out, i64 %first
  %a = fdiv float 1.0, %x
  store float %a, ptr %to
  %odd = add i32 %even, 1
  %second = sext i32 %odd to i64
  %next = getelementptr float, ptr %out, i64 %second
  %b = fdiv float %x, %a
  store float %b, ptr %next
  ret void
}
