; SPDX-License-Identifier: MIT
; RUN (CHECK) --mode check signature prepare declare

; CHECK-DAG: [[UNSET:%.*]] = call i32 @__ferry_unset.i32(
; CHECK-DAG: store i32 [[UNSET]], ptr %x
; CHECK-DAG: call void @__ferry_declare(ptr %array, ptr @{{.*}}, i1 true)
define void @k.own(ptr %out) !kernel_arg_addr_space !{i32 1} {
  %x = alloca i32
  %array = alloca [4 x i32]
  %value = load i32, ptr %x
  store i32 %value, ptr %array
  ret void
}
