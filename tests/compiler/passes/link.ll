; SPDX-License-Identifier: MIT
; RUN (VECTORS) vectors
; RUN (LINK) vectors link
; RUN (BEFORE) check:link

; VECTORS: define <4 x float> @_Z6vload4mPU8CLglobalKf(
; VECTORS: load <4 x float>, ptr %{{.*}}, align 4
; LINK-NOT: get_local_id
; LINK: the function 'absent' is called but not defined
; LINK-NOT: error
; BEFORE: something undefined
define void @k.own(ptr %p) {
  %id = call i64 @_Z12get_local_idj(i32 0)
  call <4 x float> @_Z6vload4mPU8CLglobalKf(i64 %id, ptr %p)
  call void @absent()
  ret void
}
declare i64 @_Z12get_local_idj(i32)
declare <4 x float> @_Z6vload4mPU8CLglobalKf(i64, ptr)
declare void @absent()
