; LLVM IR as input: optimised, with 32-bit addresses, and with no metadata.
target datalayout = "e-p:32:32-i64:64"
target triple = "spir"

;//> strided --global 4 --arg n=3
;//= out write 0+4x3/8x4/64
;//> strided --global 4 --arg n=0
define spir_kernel void @strided(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call spir_func i32 @_Z13get_global_idj(i32 0)
  %row = shl i32 %id, 4
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %done

loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %twice = shl nuw i32 %k, 1
  %at = add i32 %row, %twice
  %p = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %at
  store i32 1, ptr addrspace(1) %p
  %next = add nuw nsw i32 %k, 1
  %end = icmp eq i32 %next, %n
  br i1 %end, label %done, label %loop

done:
  ret void
}

declare spir_func i32 @_Z13get_global_idj(i32)
