; SPDX-License-Identifier: MIT
; RUN (CHECK) --mode check frozen

; CHECK-LABEL: @k.own
; CHECK-NEXT: [[REAL:%.*]] = freeze i64 %a
; CHECK-NEXT: store <2 x i32> <i32 7, i32 0>
; CHECK-NEXT: add i64 0, [[REAL]]
define i64 @k.own(i64 %a, ptr %p) {
  %none = freeze i64 poison
  %real = freeze i64 %a
  %lanes = freeze <2 x i32> <i32 7, i32 undef>
  store <2 x i32> %lanes, ptr %p
  %sum = add i64 %none, %real
  ret i64 %sum
}
