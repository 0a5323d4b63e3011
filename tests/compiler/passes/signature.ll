; SPDX-License-Identifier: MIT
; RUN (CHECK) signature body
; RUN (REQUIRED) --local-size 32 signature

; CHECK: argument 0: kind 0, 1 bytes at 0, aligned 1
; CHECK: argument 1: kind 1, 16 bytes at 8, aligned 4
; CHECK: argument 2: kind 2, 16 bytes at 24, aligned 16
; CHECK: argument 3: kind 0, 16 bytes at 48, aligned 1
; The most aligned variable goes first, so there is no gap.
; CHECK: variable lines at 0
; CHECK: variable word at 128
; CHECK: variable byte at 132
; CHECK: define void @__ferry_body({{.*}} ptr [[P:%[0-9]+]], ptr [[L:%[0-9]+]], ptr %7, ptr %8, ptr %9)
; CHECK: call void @k.own(i8 %{{.*}}, ptr [[P]], ptr [[L]], <4 x float> %
; REQUIRED: its reqd_work_group_size is 8,2,1, not 32,1,1
@k.byte.own = internal global i8 undef, align 1
@k.word.own = internal global i32 undef, align 4
@k.lines.own = internal global [32 x i32] undef, align 4

define void @k.own(i8 %c, ptr align 4 %p, ptr align 16 %l, <4 x float> %v)
    !kernel_arg_addr_space !{i32 0, i32 1, i32 3, i32 0}
    !reqd_work_group_size !{i32 8, i32 2, i32 1} {
  ret void
}
