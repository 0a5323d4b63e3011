; SPDX-License-Identifier: MIT
; RUN (CHECK) --local-size 8 simplify

; CHECK-NOT: alloca
; CHECK: select
; CHECK: add nsw i64
; CHECK-NOT: !tbaa
define void @__ferry_body(ptr %args, ptr %item, i64 %id, i64 %id1, i64 %id2, ptr %out) {
  %pair = alloca [2 x i32]
  store i32 10, ptr %pair
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 20, ptr %second
  %which = load i64, ptr %args
  %chosen = getelementptr [2 x i32], ptr %pair, i64 0, i64 %which
  %x = load i32, ptr %chosen
  call void @ferry_barrier(i32 1, i64 1)
  %sum = or i64 %id, 8
  %at = getelementptr i32, ptr %out, i64 %sum
  store i32 %x, ptr %at, !tbaa !0
  ret void
}
declare void @ferry_barrier(i32, i64) convergent
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !{!"root"}, i64 0}
