; SPDX-License-Identifier: MIT
; RUN (CHECK) --local-size 16 signature prepare body inline ids print entry
; RUN (BEFORE) signature prepare body check:inline
; RUN (IDS) signature prepare body inline check:ids
; RUN (PRINT) signature prepare body inline ids check:print
; RUN (ENTRY) signature prepare body inline ids print check:entry
; BEFORE: a call that belongs in the body
; IDS: a call that has to be lowered
; PRINT: a call of printf
; ENTRY: an exported symbol

; CHECK-NOT: define {{.*}}.own
; CHECK: define private void @__ferry_body({{.*}}, i64 [[ID:%2]], i64 %3, i64 %4, ptr [[OUT:%5]])
; CHECK: [[AT:%.*]] = getelementptr i64, ptr [[OUT]], i64 [[ID]]
; CHECK: store i64 16, ptr [[AT]]
; CHECK: call void @ferry_barrier(i32 1, i64 1)
; CHECK: call void @ferry_barrier(i32 1, i64 2)
; CHECK: call ptr @ferry_print_reserve(i32 -1, i32 8)
; CHECK: define void @entry(
@format = constant [3 x i8] c"%d\00"

define void @k.own(ptr %out) !kernel_arg_addr_space !{i32 1} {
  call void @put.own(ptr %out)
  call void @meet.own()
  call void @meet.own()
  call i32 (ptr, ...) @printf(ptr @format, i32 5)
  ret void
}

define void @put.own(ptr %out) noinline {
  %id = call i64 @__ferry_lowered_local_id(i32 0)
  %size = call i64 @__ferry_lowered_local_size(i32 0)
  %at = getelementptr i64, ptr %out, i64 %id
  store i64 %size, ptr %at
  ret void
}

define void @meet.own() {
  call void @ferry_barrier(i32 1, i64 0)
  ret void
}
declare i64 @__ferry_lowered_local_id(i32)
declare i64 @__ferry_lowered_local_size(i32)
declare void @ferry_barrier(i32, i64)
declare i32 @printf(ptr, ...)
