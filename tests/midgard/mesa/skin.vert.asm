LD_ATTR.s32 R0.xy~~, 0.x + 0x1, 0.x

smul.AND.i32 AL0.x, R0.x, #3

LD_UBO.128 R1.xyzw, AL0.y, AL0.x << 6 + 0x40

LD_UBO.128 R2.xyzw, AL0.y, AL0.x << 6 + 0x50
LD_ATTR.f32 R3.xyzw, 0.x, 0.x

lut.FMUL.f32 R1, R1, R3.xxxx

vmul.FMUL.f32 TMP0, R2, R3.yyyy
vadd.FADD.f32 R1, R1, TMP0

LD_UBO.128 R2.xyzw, AL0.y, AL0.x << 6 + 0x70
LD_UBO.128 R4.xyzw, AL0.y, AL0.x << 6 + 0x60

vmul.FMUL.f32 TMP0, R4, R3.zzzz
vadd.FADD.f32 R1, R1, TMP0

vmul.FMUL.f32 TMP0, R2, R3.wwww
vadd.FADD.f32 R1, R1, TMP0

LD_UBO.128 R2.xyzw, AL0.y, 0.x + 0x10
LD_UBO.128 R4.xyzw, AL0.y, 0.x

lut.FMUL.f32 R4, R4, R1.xxxx

vmul.FMUL.f32 TMP0, R2, R1.yyyy
vadd.FADD.f32 R2, R4, TMP0

LD_UBO.128 R4.xyzw, AL0.y, 0.x + 0x30
LD_UBO.128 R5.xyzw, AL0.y, 0.x + 0x20

vmul.FMUL.f32 TMP0, R5, R1.zzzz
vadd.FADD.f32 R2, R2, TMP0

vmul.FMUL.f32 TMP0, R4, R1.wwww
vadd.FADD.f32 R2, R2, TMP0

lut.FRCP.f32 R0.z, R2.w, #0

vmul.FDOT3.f32 TMP0.x, R1.xyz, R1.xyz
smul.FMAX.f32 R0.z, R0.z, #-32768
lut.FRSQRT.f32 R0.w, TMP0.x, #0

sadd.FMIN.f32 R0.z, R0.z, #32768
lut.FMUL.f32 R2.xyz, R2.xyz, R0.zzz

vmul.FMUL.f32 TMP0.xyz, R2.xyz, U1.xyz
vadd.FADD.f32 AL0.xyz, TMP0.xyz, U2.xyz
smul.MOV.i32 AL0.w, TMP0.x, R0.z
lut.FMUL.f32 AL1.xyz, R1.xyz, R0.www

ST_VARY.f32.a32 AL1.xyzz, 0.x + 0x2, 0.x
ST_VARY.f32.a32 AL0, 0.x, 0.x

LD_ATTR.s32 R0.~~x~, 0.x + 0x10, 0.x

sadd.ADD.i32 TMP0.x, R0.z, U0.x
vadd.OR.i32 R0.xy, R0.xy, TMP0.xx

vmul.NOR.i32 TMP0.xy, R0.xy, #0
vadd.ADD.i32 AL0.xy, TMP0.xy, #65529
smul.FMAX.f32 AL0.z, R3.x, #1

ST_VARY.f32.a32 AL0.zzzz, 0.x + 0x1, 0.x
ST_VARY.f32.a32 AL0.xyyy, 0.x + 0x3, 0.x

