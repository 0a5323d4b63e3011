; SPDX-License-Identifier: MIT
; RUN (WIDE) --local-size 19 syncs varying homes loops
; RUN (ANY) syncs varying homes loops
; RUN (SCALAR) --triple riscv64-unknown-elf --cpu generic-rv64 --vector-bits 0 --local-size 19 syncs varying homes loops entry optimise
; RUN (NARROW) --triple riscv32-unknown-elf --cpu generic-rv32
; RUN (BEFORE) check:loops
; BEFORE: a barrier in a group's loops
; NARROW: riscv32-unknown-elf has pointers of 32 bits, not 64

; Two vectors of work-items, and then three one by one.
; WIDE: alloca [4 x i8], i64 19
; WIDE: define private i32 @__ferry_wide(
; WIDE: @llvm.masked.load.v8i32
; WIDE: define private i32 @__ferry_items(
; WIDE: icmp ult i64 %{{.*}}, 16
; WIDE: icmp ult i64 %{{.*}}, 19

; ANY: alloca [4 x i8], i64 %
; ANY: define private i32 @__ferry_items(
; ANY: and i64 %{{.*}}, -8

; SCALAR-NOT: x i32>
; SCALAR: define void @entry(
define void @__ferry_body(ptr %args, ptr %item, i64 %id, i64 %id1, i64 %id2, ptr %out) {
  %at = getelementptr i32, ptr %out, i64 %id
  %x = load i32, ptr %at
  %y = mul i32 %x, %x
  call void @ferry_barrier(i32 1, i64 1)
  store i32 %y, ptr %at
  ret void
}
declare void @ferry_barrier(i32, i64) convergent
