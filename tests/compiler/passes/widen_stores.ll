; SPDX-License-Identifier: MIT
; RUN (WIDE) --local-size 8 --small-buffers syncs varying homes loops

; A field of a chosen structure does not stop widening. The parts of a vector are stored together,
; and in a loop they need no mask while all lanes are there.
; WIDE-LABEL: @__ferry_wide(
; WIDE-NOT: scatter
; WIDE: @llvm.masked.store.v16f32{{.*}} x i1> %
; WIDE: @llvm.masked.store.v16f32{{.*}} <i1 true,
; WIDE-NOT: scatter
define void @__ferry_body(ptr %args, ptr %item, i64 %id, i64 %id1, i64 %id2, ptr %in, ptr %out) {
entry:
  %end = load i64, ptr %args
  br label %loop
loop:
  %i = phi i64 [ %id, %entry ], [ %next, %loop ]
  %from = getelementptr float, ptr %in, i64 %i
  %x = load float, ptr %from
  %low = fcmp olt float %x, 0.0
  %chosen = select i1 %low, { float, float } { float 1.0, float 2.0 }, { float, float } { float 3.0, float 4.0 }
  %field = extractvalue { float, float } %chosen, 1
  %a = fdiv float %field, %x
  %b = fdiv float %x, %a
  %half = insertelement <2 x float> poison, float %a, i32 0
  %pair = insertelement <2 x float> %half, float %b, i32 1
  %to = getelementptr <2 x float>, ptr %out, i64 %i
  store <2 x float> %pair, ptr %to
  %next = add i64 %i, 8
  %more = icmp ult i64 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
