; SPDX-License-Identifier: MIT
; RUN (CHECK) --local-size 8 syncs varying cuts homes loops
; RUN (CUT) syncs varying cuts

; Each region would reach to the end, so one is cut wherever five would overlap.
; CUT: 15 syncs
; CUT-LABEL: b3:
; CUT-NEXT: br i1
; CUT-LABEL: b4:
; CUT: call void @ferry_barrier(i32 0, i64 0)
; CUT-LABEL: s4:
; CHECK-NOT: call void @ferry_barrier(
; CHECK: call void @ferry_barrier_diverged(
define void @__ferry_body(ptr %args, ptr %item, i64 %id, i64 %id1, i64 %id2) {
b0:
  %c = load i1, ptr %args
  br i1 %c, label %s0, label %b1
s0:
  call void @ferry_barrier(i32 1, i64 1)
  br label %b1
b1:
  br i1 %c, label %s1, label %b2
s1:
  call void @ferry_barrier(i32 1, i64 2)
  br label %b2
b2:
  br i1 %c, label %s2, label %b3
s2:
  call void @ferry_barrier(i32 1, i64 3)
  br label %b3
b3:
  br i1 %c, label %s3, label %b4
s3:
  call void @ferry_barrier(i32 1, i64 4)
  br label %b4
b4:
  br i1 %c, label %s4, label %b5
s4:
  call void @ferry_barrier(i32 1, i64 5)
  br label %b5
b5:
  br i1 %c, label %s5, label %b6
s5:
  call void @ferry_barrier(i32 1, i64 6)
  br label %b6
b6:
  br i1 %c, label %s6, label %b7
s6:
  call void @ferry_barrier(i32 1, i64 7)
  br label %b7
b7:
  br i1 %c, label %s7, label %b8
s7:
  call void @ferry_barrier(i32 1, i64 8)
  br label %b8
b8:
  br i1 %c, label %s8, label %b9
s8:
  call void @ferry_barrier(i32 1, i64 9)
  br label %b9
b9:
  br i1 %c, label %s9, label %b10
s9:
  call void @ferry_barrier(i32 1, i64 10)
  br label %b10
b10:
  br i1 %c, label %s10, label %b11
s10:
  call void @ferry_barrier(i32 1, i64 11)
  br label %b11
b11:
  br i1 %c, label %s11, label %b12
s11:
  call void @ferry_barrier(i32 1, i64 12)
  br label %b12
b12:
  store volatile i32 1, ptr %args
  store volatile i32 2, ptr %args
  store volatile i32 3, ptr %args
  store volatile i32 4, ptr %args
  store volatile i32 5, ptr %args
  store volatile i32 6, ptr %args
  store volatile i32 7, ptr %args
  store volatile i32 8, ptr %args
  store volatile i32 9, ptr %args
  store volatile i32 10, ptr %args
  store volatile i32 11, ptr %args
  store volatile i32 12, ptr %args
  ret void
}
declare void @ferry_barrier(i32, i64) convergent
