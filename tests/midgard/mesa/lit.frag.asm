LD_VARY.f32 R0.xyzw, 0.x, 0.x

lut.MOV.i32 AL0.xyz, TMP0.xxx, R0

CUBEMAP.f32 AT0.xy~~, AL0

TEX.cube.skip.ooo2 TA0.f32, texture1, fsampler1, AT0.xyxx.32, 

smul.MOV.i32 AT0.x, TMP0.x, R0.z
lut.MOV.i32 R1, TMP0.xxxx, R0

vmul.MOV.i32 AT1, TMP0.xxxx, R1

TEX.2d.skip TA1.f32, texture0, fsampler0, AT1.xyxx.32, lod + AT0.x.32, 

sadd.MOV.i32 R2.x, TMP0.x, R0.w
vadd.FADD.f32 R3, TA1, TA0
smul.MOV.i32 AT0.z, TMP0.z, R2.x
lut.MOV.i32 AT0.xyw, TMP0.xxx, R0.xyz

TEX.shadow.2d.skip.ooo3 TA0.x.f32, texture2, fsampler2, AT0.32, 

LD_VARY.u32 R4.xyzw, 0.x + 0x1, 0.x
LD_UBO.32 R2.~x~~, AL0.y, 0.x + 0x80

vadd.AND.i32 R4, R4, <0x1, 0x1, 0x1, 0x7>
uconstants 0x1, 0x7, 0x0, 0x0

vmul.MOV.i32 AT0, TMP0.xxxx, R1

DERIVATIVE.x.2d.skip.ooo1 TA1.xy.f32, texture0, fsampler0, AT0.32, 

vmul.MOV.i32 AT0, TMP0.xxxx, R1

DERIVATIVE.x.2d.kill TA1.zw.f32, texture0, fsampler0.xxxy, AT0.zwww.32, 

vmul.MOV.i32 R5.xyw, TMP0.xxx, R4.xyz
vadd.FADD.f32 R3, R3, TA1
lut.MOV.i32 AT0.xyz, TMP0.xxx, <-1, 2, 0>
uconstants 0xFFFFFFFF, 0x2, 0x0, 0x0

vmul.MOV.i32 AT1, TMP0.xxxx, R1

TEX_GRAD.2d TA1.f32, texture0, fsampler0, AT1.zwzz.32 + AT0.xyzx.32, lod = 1.500000, 

vmul.FMUL.f32 TMP0, TA1, TA0.xxxx
vadd.FADD.f32 R3, R3, TMP0
smul.MOV.i32 R5.z, TMP0.z, #0
lut.MOV.i32 AT0.x, TMP0.x, #0

vmul.MOV.i32 AT1, TMP0.xxxx, R5

TEX_FETCH.vtx.2d.ooo1 TA0.f32, texture3, fsampler0, AT1.32, lod = AT0.x.32, 

vmul.MOV.i32 AT0, TMP0.xxxx, R1

TEX_GRAD.gatherZ.2d TA1.f32, texture0, fsampler0, AT0.yxyy.32, 

vadd.FADD.f32 R1, TA0, TA1.zwyx.neg

vadd.FADD.f32 R1, R3, R1
smul.FCMP.lt.i32 R31.w, R0.x, R2.y
brx.reserved.discard.true +2 -> invalid

smul.MOV.i32 AL0.x, TMP0.x, R4.w

LD_VARY.f16 R2.~~xy, 0.x + 0x2, 0.x
LD_UBO.128 R3.xyzw, AL0.y, AL0.x << 4

vmul.FMUL.f16 TMP0.xyz, R2.efg, R2.efg
vadd.FADD.f16 R4.xyz, TMP0.xyz, #1.5

vmul.FMUL.f16 TMP0.x, R2.e, #0.318359
vadd.FCMP.lt.i32 R0, R0, R1
lut.FSINPI.f32 R4.w.shrink, TMP0.x.widen, #0

vmul.MOV.i32 R31, TMP0.xxxx, R0
vadd.FCSEL.vector.f32 R0, R3, R1
lut.FMOV.f32 R4, TMP0.xxxx, R4.xyzw.widen

vmul.MOV.i32 R0, TMP0.xxxx, R0
vadd.ADD.i32 R1.w, PC_SP.x, #0
smul.MOV.i32 R1.x, TMP0.x, R2.x
brx.reserved.write.always +2 -> aluw/8
writeout

vmul.MOV.i32 R0, TMP0.xxxx, R4
sadd.MOV.i32 R1.z, TMP0.x, #256
vadd.ADD.i32 R1.w, PC_SP.x, #0
brx.reserved.write.always +3 -> aluw/8
writeout
break

vmul.MOV.i32 R0, TMP0.xxxx, R0
vadd.ADD.i32 R1.w, PC_SP.x, #0
smul.MOV.i32 R1.x, TMP0.x, R1.x
brx.reserved.write.always -2 -> aluw/8
writeout

brx.reserved.cond.always -5 -> aluw/8

vmul.MOV.i32 R0, TMP0.xxxx, R0
sadd.MOV.i32 R1.z, TMP0.x, #256
vadd.ADD.i32 R1.w, PC_SP.x, #0
brx.reserved.write.always -2 -> aluw/8
writeout

