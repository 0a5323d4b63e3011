; SPDX-License-Identifier: MIT
; RUN (CHECK) unspecified
; RUN (BEFORE) check:unspecified
; BEFORE: an operation that may have no value

; CHECK-LABEL: @k.own
; CHECK: [[SAFE:%.*]] = select i1 %{{.*}}, i32 1, i32 %b
; CHECK-NEXT: udiv i32 %a, [[SAFE]]
; CHECK-NEXT: udiv i32 %a, 1
; CHECK-NEXT: [[RAW:%.*]] = fptoui float %f to i32
; CHECK-NEXT: freeze i32 [[RAW]]
; CHECK-NEXT: [[WHOLE:%.*]] = fptosi float %f to i32
; CHECK-NEXT: [[FROZEN:%.*]] = freeze i32 [[WHOLE]]
; CHECK-NEXT: trunc i32 [[FROZEN]] to i8
; CHECK-NEXT: store <2 x i32> <i32 7, i32 0>
; CHECK-NEXT: ret i32 0
define i32 @k.own(i32 %a, i32 %b, float %f, ptr %p) {
  udiv i32 %a, %b
  udiv i32 %a, 0
  fptoui float %f to i32
  call i8 @llvm.fptoui.sat.i8.f32(float %f)
  store <2 x i32> <i32 7, i32 poison>, ptr %p
  ret i32 poison
}
declare i8 @llvm.fptoui.sat.i8.f32(float)
