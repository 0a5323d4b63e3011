; SPDX-License-Identifier: MIT
; RUN (CHECK) signature prepare body inline variables
; RUN (BEFORE) check:variables
; BEFORE: a global for local memory

; CHECK-NOT: @k.tile
; CHECK: define void @__ferry_body({{.*}}, ptr [[OUT:%5]], ptr [[TILE:%6]])
; CHECK: [[COPY:%.*]] = alloca { [2 x ptr], [64 x i32] }
; CHECK: insertvalue { ptr, i32 } poison, ptr [[TILE]], 0
; CHECK: store ptr [[TILE]], ptr
; CHECK: [[HALF:%.*]] = getelementptr i8, ptr [[TILE]], i64 16
; CHECK: store ptr [[HALF]], ptr
; CHECK: call void @llvm.memcpy{{.*}}@constant, i64 256
; CHECK: call void @llvm.memcpy{{.*}}(ptr [[OUT]], ptr [[COPY]], i64 272
; CHECK-NOT: @k.tile
@k.tile.own = internal global [8 x i32] undef, align 4
@view = constant { [2 x ptr], [64 x i32] }
    { [2 x ptr] [ptr @k.tile.own, ptr getelementptr (i8, ptr @k.tile.own, i64 16)],
      [64 x i32] zeroinitializer }

define void @k.own(ptr %out) !kernel_arg_addr_space !{i32 1} {
  store volatile { ptr, i32 } { ptr @k.tile.own, i32 8 }, ptr %out
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr @view, i64 272, i1 false)
  ret void
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
