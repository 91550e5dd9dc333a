LDST_MOV R0.x~~~, LOCAL_THREAD_ID.xyzx

sadd.SHL.i32 TMP0.y, R0.x, #4
smul.ADD.i32 AL0.x, TMP0.y, #16
lut.MOV.i64 AL0.y, TMP0.[xx], U0.X
uconstants 0x4, 0x0, 0x0, 0x0

LD.128 R0.~y~~, AL0.u64.z + AL0.u32.x

LD.32 R0.~~x~, 0.u64.x + AL0.u64.z + 0x4

smul.OR.i32 R0.z, R0.z, #1

sadd.U2F.f32 TMP0.x, R0.z, #0
lut.FRCP.f32 R0.w, TMP0.x, #0

vmul.FMUL.f32 TMP0.x, R0.w, #4.29497e+09
vadd.F2U.rtz.i32 R0.w, TMP0.x, #0
uconstants 0x4F7FFFFE, 0x0, 0x0, 0x0

vmul.MUL.i32 TMP0.x, R0.z, R0.w
smul.SUB.i32 R1.x, #0, TMP0.x
uconstants 0x0, 0x0, 0x0, 0x0

vmul.MUL.i64 TMP0.x.keephi, R0.z.zext, R1.x.zext
smul.ADD.i32 R0.w, R0.w, TMP0.x

vmul.MUL.i64 R0.w.keephi, R0.y.zext, R0.z.zext
smul.MUL.i32 R1.x, R0.w, R0.z

sadd.SUB.i32 R0.y, R0.y, R1.x
smul.CMP.le.i32 R1.x, R0.z, R0.y

vmul.SUB.i32 TMP0.x, R0.y, R0.z
sadd.MOV.i32 R31.w, TMP0.w, R1.x
smul.CSEL.scalar.i32 R0.y, TMP0.x, R0.y

vmul.ADD.i32 TMP0.x, R0.w, #1
sadd.MOV.i32 R31.w, TMP0.w, R1.x
smul.CSEL.scalar.i32 R0.w, TMP0.x, R0.w

vmul.ADD.i32 TMP0.x, R0.w, #1
sadd.CMP.le.i32 R31.w, R0.z, R0.y
vadd.CSEL.scalar.i32 AL0.x, TMP0.x, R0.w
smul.MOV.i32 AL0.y, TMP0.x, R0.x

ST.32 AL0.xxxx, LOCAL_STORAGE_PTR.u64.z + AL0.s32.y << 2

BARRIER

smul.FMOV.f32 R0.y, TMP0.x, #0
lut.FMOV.f32 R0.z, TMP0.x, #0

smul.CMP.lt.i32 R31.w, R0.x, R0.z
brx.reserved.cond.false +1 -> alu/4

brx.reserved.cond.always +4 -> alu/4

smul.MOV.i32 AL0.x, TMP0.x, R0.z

LD.32 R0.~~~x, LOCAL_STORAGE_PTR.u64.z + AL0.s32.x << 2

sadd.XOR.i32 TMP0.x, R0.w, R0.z
vadd.ADD.i32 R0.y, R0.y, TMP0.x
smul.ADD.i32 R0.z, R0.z, #1
brx.reserved.cond.always -6 -> alu/4

vadd.LSR.i32 R0.z, R0.y, #1

vmul.AND.i32 TMP0.x, R0.y, #65280
sadd.CMP.le.i32 R31.w, R0.y, #255
vadd.CSEL.scalar.i32 R0.w, R0.y, TMP0.x
smul.AND.i32 R0.z, R0.z, #0x55555555
uconstants 0x55555555, 0x0, 0x0, 0x0

sadd.SUB.i32 TMP0.x, R0.y, R0.z
vadd.LSR.i32 R0.z, TMP0.x, #2
smul.AND.i32 R1.x, TMP0.x, #0x33333333
uconstants 0x33333333, 0x0, 0x0, 0x0

vmul.AND.i32 TMP0.x, R0.z, #0x33333333
sadd.U2F.f32 TMP1.x, R0.w, #0
vadd.ASR.i32 R0.z, TMP1.x, #23
smul.ADD.i32 R0.w, R1.x, TMP0.x
uconstants 0x33333333, 0x0, 0x0, 0x0

sadd.LSR.i32 TMP0.x, R0.w, #4
vadd.ADD.i32 R0.w, R0.w, TMP0.x
smul.ADD.i32 R0.z, R0.z, #65409

LDST_MOV R1.x~~~, GROUP_ID.xyzx

vmul.AND.i32 TMP0.x, R0.w, #0xF0F0F0F
sadd.CMP.lt.i32 R31.w, R0.z, #0
vadd.CSEL.scalar.i32 AL1.z, #-1, R0.z
smul.MUL.i32 R0.z, TMP0.x, #16843009
lut.MOV.i32 AL0.y.keeplo, TMP0.x, R1.x
uconstants 0x1010101, 0xFFFFFFFF, 0xF0F0F0F, 0x0

vmul.MOV.i32 AL0.x.keeplo, TMP0.x, R0.x
sadd.MOV.i32 AL1.x, TMP0.x, R0.y
vadd.LSR.i32 AL1.y, R0.z, #24
smul.MOV.i32 AL1.w, TMP0.x, R0.x
lut.MOV.i16 AL0.zw, TMP0.xx, #0

ST_IMAGE.s32 AL1, 0.x, AL0.u32.x

smul.MOV.i32 AL0.x, TMP0.x, R0.y

AADD.32 R0.~~~~, 0.u64.x + AL0.u64.z, AL0.x

