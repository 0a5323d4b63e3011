; SPDX-License-Identifier: MIT
; RUN (SCOPED) --local-size 8 atomics
; RUN (UNLOCKED) --local-size 8 atomics syncs varying homes loops unlock

; Only an atomic operation that is certain to be in the scratchpad belongs to one thread.
; SCOPED: atomicrmw add ptr %near, i32 1 syncscope("singlethread")
; SCOPED: atomicrmw sub ptr %far, i32 1 seq_cst
; SCOPED: atomicrmw xor ptr %either, i32 1 seq_cst

; UNLOCKED-NOT: atomicrmw add
; UNLOCKED: atomicrmw sub
; UNLOCKED: atomicrmw xor
; UNLOCKED-NOT: atomicrmw add
define void @__ferry_body(ptr %args, ptr %item, i64 %id, i64 %id1, i64 %id2, ptr %out, ptr %tile) {
  %near = getelementptr i32, ptr %tile, i64 %id
  %far = getelementptr i32, ptr %out, i64 %id
  %odd = trunc i64 %id to i1
  %either = select i1 %odd, ptr %near, ptr %far
  atomicrmw add ptr %near, i32 1 seq_cst
  atomicrmw sub ptr %far, i32 1 seq_cst
  atomicrmw xor ptr %either, i32 1 seq_cst
  ret void
}
