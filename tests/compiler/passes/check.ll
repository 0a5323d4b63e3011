; SPDX-License-Identifier: MIT
; RUN (CHECK) --mode check signature prepare body inline variables ids check

; CHECK: call void @ferry_check_begin(
; CHECK: [[CHECKED:%.*]] = call { ptr, ptr } @ferry_check_store(ptr %5, i64 4,
; CHECK-NEXT: [[DATA:%.*]] = extractvalue { ptr, ptr } [[CHECKED]], 0
; CHECK-NEXT: [[SHADOW:%.*]] = extractvalue { ptr, ptr } [[CHECKED]], 1
; CHECK-NEXT: store i32 0, ptr [[SHADOW]]
; CHECK-NEXT: store i32 1, ptr [[DATA]]
; CHECK-NEXT: call void @ferry_check_barrier(i32 1, ptr @
define void @k.own(ptr %out) !kernel_arg_addr_space !{i32 1} {
  store i32 1, ptr %out
  call void @ferry_barrier(i32 1, i64 0)
  ret void
}
declare void @ferry_barrier(i32, i64)
