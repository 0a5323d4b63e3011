; SPDX-License-Identifier: MIT
; RUN (CHECK) signature prepare body inline ids simplify
; RUN (BEFORE) check:prepare
; BEFORE: a sync that LLVM may copy

; The same test stands on both sides of the wait, and the wait is not copied for each outcome.
; CHECK-LABEL: define void @__ferry_body
; CHECK: call void @__ferry_group_wait
; CHECK-NOT: call void @__ferry_group_wait
define void @k.own(ptr noalias %out) !kernel_arg_addr_space !{i32 1} {
  %id = call i64 @__ferry_lowered_local_id(i32 0)
  %leader = icmp eq i64 %id, 0
  br i1 %leader, label %before, label %wait
before:
  store i32 1, ptr %out
  br label %wait
wait:
  call void @__ferry_group_wait(ptr null)
  br i1 %leader, label %after, label %end
after:
  store i32 2, ptr %out
  br label %end
end:
  ret void
}

define void @__ferry_group_wait(ptr %event) {
  call void @ferry_dma_wait(i32 1, ptr %event, i64 0)
  ret void
}
declare void @ferry_dma_wait(i32, ptr, i64)
declare i64 @__ferry_lowered_local_id(i32)
