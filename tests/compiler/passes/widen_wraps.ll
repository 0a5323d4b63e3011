; SPDX-License-Identifier: MIT
; RUN (LARGE) --local-size 8 syncs varying homes loops
; RUN (SMALL) --local-size 8 --small-buffers syncs varying homes loops

; With large buffers, both accesses test for a wrap.
; LARGE-LABEL: @__ferry_wide(
; LARGE-COUNT-2: br i1 {{.*}} !prof
; LARGE-NOT: !prof

; With small ones, the load cannot wrap, since all lanes make it. The store has lanes of its own.
; SMALL-LABEL: @__ferry_wide(
; SMALL-NOT: !prof
; SMALL: @llvm.masked.load
; SMALL: br i1 {{.*}} !prof
; SMALL: @llvm.masked.store
define void @__ferry_body(ptr %args, ptr %item, i64 %id, i64 %id1, i64 %id2, ptr %in, ptr %out) {
  %base = load i32, ptr %args
  %l = trunc i64 %id to i32
  %sequence = add i32 %base, %l
  %index = zext i32 %sequence to i64
  %from = getelementptr i32, ptr %in, i64 %index
  %x = load i32, ptr %from
  %wanted = icmp sgt i32 %x, 0
  br i1 %wanted, label %put, label %end
put:
  %to = getelementptr i32, ptr %out, i64 %index
  store i32 %x, ptr %to
  br label %end
end:
  ret void
}
