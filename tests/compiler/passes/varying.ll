; SPDX-License-Identifier: MIT
; RUN (CHECK) --local-size 8 syncs varying homes
; RUN (BEFORE) syncs check:varying
; RUN (HOMELESS) syncs varying check:homes
; BEFORE: a varying value that counts as uniform
; HOMELESS: a value across a sync without its proper home

; CHECK: 1 syncs
define void @__ferry_body(ptr %args, ptr %item, i64 %id, i64 %id1, i64 %id2, ptr %in, ptr %tile, ptr %tile2) {
entry:
; CHECK: %n is uniform, home: frame
  %n = load i64, ptr %args
; CHECK: %i is varying, home: recomputed
  %i = add i64 %id, %n
  %at = getelementptr i32, ptr %in, i64 %i
; CHECK: %x is varying, home: array
  %x = load i32, ptr %at
; The leader resets this below, so those that run after it read something else.
; CHECK: %total is varying, home: array
  %total = load i32, ptr %tile
; CHECK: %other is uniform, home: frame
  %other = load i32, ptr %tile2
  %leader = icmp eq i64 %id, 0
  br i1 %leader, label %reset, label %join
reset:
  store i32 0, ptr %tile
  br label %join
join:
; CHECK: %way is varying, home: array
  %way = phi i32 [ 1, %reset ], [ 2, %entry ]
  call void @ferry_barrier(i32 1, i64 1)
; No sync follows this region's store.
; CHECK: %last is uniform, home: none
  %last = load i32, ptr %in
  %a = add i32 %x, %total
  %b = add i32 %other, %way
  %c = add i32 %a, %b
  %d = add i32 %c, %last
  %to = getelementptr i32, ptr %in, i64 %i
  store i32 %d, ptr %to
  ret void
}
declare void @ferry_barrier(i32, i64) convergent
