; SPDX-License-Identifier: MIT
; RUN (CHECK) names
; RUN (BEFORE) check:names
; BEFORE: an alias, or a name that a library may have

; CHECK: @table.own = constant
; CHECK-NOT: alias
@table = constant i32 1
@other = alias float (float, i32), ptr @ldexpf

; CHECK: define float @ldexpf.own(
define float @ldexpf(float %x, i32 %n) {
  ret float %x
}

; CHECK: define void @k.own(
; CHECK-NEXT: call float @ldexpf.own(
; CHECK-NEXT: call void @_Z17wait_group_eventsiPU9CLgeneric9ocl_event(
define void @k() {
  call float @other(float 1.0, i32 2)
  call void @_Z17wait_group_eventsiPU9CLgenericPU9CLprivate13__ferry_event(i32 0, ptr null)
  ret void
}
declare void @_Z17wait_group_eventsiPU9CLgenericPU9CLprivate13__ferry_event(i32, ptr)
