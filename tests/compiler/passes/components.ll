; SPDX-License-Identifier: MIT
; RUN (CHECK) --mode check components
; RUN (BEFORE) check:components
; BEFORE: a store of a neighbour's component

; CHECK-LABEL: @one.own
; CHECK-NOT: load
; CHECK: [[Y:%.*]] = getelementptr i32, ptr %p, i64 1
; CHECK-NEXT: store i32 %a, ptr [[Y]], align 4
; CHECK-NEXT: ret
define void @one.own(ptr %p, i32 %a) {
  %v = load <4 x i32>, ptr %p
  %w = insertelement <4 x i32> %v, i32 %a, i64 1
  store <4 x i32> %w, ptr %p
  ret void
}

; CHECK-LABEL: @x_and_zw.own
; CHECK-NOT: load
; CHECK: store <1 x i32>
; CHECK: getelementptr i32, ptr %p, i64 2
; CHECK-NEXT: store <2 x i32>
; CHECK-NEXT: ret
define void @x_and_zw.own(ptr %p, <4 x i32> %a) {
  %v = load <4 x i32>, ptr %p
  %w = shufflevector <4 x i32> %v, <4 x i32> %a, <4 x i32> <i32 4, i32 1, i32 5, i32 6>
  store <4 x i32> %w, ptr %p
  ret void
}

; What is stored back may be stale by design, so this is no assignment to a component.
; CHECK-LABEL: @restores.own
; CHECK: store <4 x i32> %w
define void @restores.own(ptr %p, i32 %a) {
  %v = load <4 x i32>, ptr %p
  store i32 0, ptr %p
  %w = insertelement <4 x i32> %v, i32 %a, i64 1
  store <4 x i32> %w, ptr %p
  ret void
}

; CHECK-LABEL: @reads_z.own
; CHECK-NEXT: getelementptr i32, ptr %p, i64 2
; CHECK-NEXT: load i32
; CHECK-NEXT: ret
define i32 @reads_z.own(ptr %p) {
  %v = load <4 x i32>, ptr %p
  %z = extractelement <4 x i32> %v, i64 2
  ret i32 %z
}
