; SPDX-License-Identifier: MIT
; RUN (CHECK) --local-size 8 syncs varying counters homes

; The bound may be written in the loop, but it steers a branch, so it was not loaded on speculation.
; CHECK: %bound is uniform
; CHECK-LABEL: loop:
; CHECK: [[COUNT:%.*]] = phi i64 [ 0, %entry ], [
; CHECK: [[I:%.*]] = add i64 %id, [[COUNT]]
; CHECK: getelementptr i32, ptr %out, i64 [[I]]
define void @__ferry_body(ptr %args, ptr %item, i64 %id, i64 %id1, i64 %id2, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %id, %entry ], [ %next, %loop ]
  %turn = phi i32 [ 0, %entry ], [ %turns, %loop ]
  %at = getelementptr i32, ptr %out, i64 %i
  store i32 1, ptr %at
  call void @ferry_barrier(i32 1, i64 1)
  %next = add i64 %i, 8
  %turns = add i32 %turn, 1
  %bound = load i32, ptr %out
  %more = icmp slt i32 %turns, %bound
  br i1 %more, label %loop, label %end
end:
  ret void
}
declare void @ferry_barrier(i32, i64) convergent
