Native code for unnamed FRAG shader (null) with blake3 ff13657822675d72e127c4796993cfeeaecd487b17a9886080f882e598fcdf19:
; num_ubos:           0
; num_driver_params:  0
; offsets:
;   ubo_ranges                 c4.x (1 vec4)
;   preamble                   c0.x (4 vec4)
; ubo_state:
;   num_enabled:      1
;   range[0]:
;     block:          2
;     bindless_base:  0
;     offset:         c4.x
;     size:           1 vec4 (0b -> 16b)
@in(r0.x)	in0 (wrmask=0x3)
@tex(r0.z)	src=0, bindless=1, samp=1, tex=0, wrmask=0xf, opc=sam
@const(c5.x)	0x3f333333, 0xd0d0d0d0, 0xd0d0d0d0, 0xd0d0d0d0
shps #l12
getone #l12
ldc.u.offset0.2.imm.base0 r48.y, 1, 2
mov.u32u32 r48.x, 0x3f333333
sam.base0 (f32)(xyzw)r63.x, r48.x, s#1, t#0
mova1.u a1.x, 16
(sy)(ss)mul.f r48.y, r48.y, r48.z
stc.u32 c[20], r48.x, 1
(ss)nop
stc.u32 c[0], r48.y, 1
ldc.1.k.imm.base0 c[a1.x], 0, 2
(sy)(ss)shpe
l12:
(jp)bary.f r2.x, 2, r0.x
(rpt1)bary.f (ei)r1.z, (r)0, (last)r0.x
(nop1) add.f r2.y, (abs)r2.x, c0.x
(nop3) cmps.f.lt p0.x, r1.w, (last)r1.z
sqrt r2.y, (last)r2.y
(sy)(ss)(rpt3)mul.f r2.z, (last)(r)r0.z, (last)r2.y
predt
mul.f r2.x, (last)r2.x, c5.x
(nop3) mul.f r2.y, (last)r1.w, c5.x
(rpt1)nop
alias.tex.b32.0 r40.x, (0x0)
saml.base0 (f32)(xyzw)r3.z, r2.x, r40.x, s#1, t#0
(eogm)nop
(sy)(rpt3)mad.f32 r2.z, (r)c4.x, (r)r3.z, (r)(last)r2.z
prede
(eogm)(rpt6)nop
end
nop
nop
nop
nop
; FRAG: outputs: r2.z (FRAG_RESULT_DATA0)
; FRAG: inputs: r1.z (VARYING_SLOT_VAR0 slot=32 cm=7,il=0,b=1) r0.x (SYSTEM_VALUE_BARYCENTRIC_PERSP_PIXEL slot=57 cm=3,il=0,b=0)
; FRAG prog 18/1: 38 instr, 17 nops, 21 non-nops, 0 mov, 0 cov, 66 dwords
; FRAG prog 18/1: 1 last-baryf, 0 last-helper, 0 half, 5 full, 8 constlen
; FRAG prog 18/1: 20 cat0, 0 cat1, 11 cat2, 4 cat3, 1 cat4, 1 cat5, 0 cat6, 1 cat7
; FRAG prog 18/1: 10 sstall, 1 (ss), 38 systall, 2 (sy), 0 loops
; FRAG prog 18/1: 16 max_waves, 1 double_threadsize
; 12 preamble-instr, 1 early-preamble
; pos (ij_pixel): r0.x
; data0: r2.z

