Native code for unnamed FRAG shader (null) with sha1 425fe42be0c160111631ada8c59cbe0695013c0d:
; num_ubos:           0
; num_driver_params:  0
; offsets:
;   ubo_ranges                 c4.x (4 vec4)
;   preamble                   c0.x (4 vec4)
; ubo_state:
;   num_enabled:      1
;   range[0]:
;     block:          2
;     bindless_base:  0
;     offset:         c4.x
;     size:           4 vec4 (0b -> 64b)
@in(r0.x)	in0 (wrmask=0x3)
@tex(r0.z)	src=0, bindless=1, samp=1, tex=0, wrmask=0xf, opc=sam
@const(c8.x)	0x3f333333, 0xd0d0d0d0, 0xd0d0d0d0, 0xd0d0d0d0
shps #l9
getone #l9
ldc.offset0.2.imm.base0 r1.z, 1, 2
mova1 a1.x, 16
(sy)(nop3) mul.f r1.z, r1.z, r1.w
(rpt2)nop
stc.u32 c[0], r1.z, 1
ldc.4.k.imm.base0 c[a1.x], 0, 2
(sy)(ss)shpe
l9:
(jp)bary.f r2.x, 2, r0.x
(rpt1)bary.f (ei)r2.y, (r)0, r0.x
mov.u32u32 r3.x, 0
(nop1) add.f r2.w, (abs)r2.x, c0.x
(nop3) cmps.f.lt p0.x, r2.z, r2.y
nop
sqrt r2.w, r2.w
(sy)(ss)(rpt3)mul.f r3.y, (r)r0.z, r2.w
predt
mul.f r4.y, r2.x, c8.x
(nop3) mul.f r4.z, r2.z, c8.x
(rpt2)nop
saml.base0 (f32)(xyzw)r4.w, r4.y, r3.x, s#1, t#0
(sy)(rpt3)mad.f32 r3.y, (r)c4.x, (r)r4.w, (r)r3.y
prede
end
nop
nop
nop
nop
nop
nop
nop
; FRAG: outputs: r3.y (FRAG_RESULT_DATA0)
; FRAG: inputs: r2.y (VARYING_SLOT_VAR0 slot=32 cm=7,il=0,b=1) r0.x (SYSTEM_VALUE_BARYCENTRIC_PERSP_PIXEL slot=56 cm=3,il=0,b=0)
; FRAG prog 18/1: 32 instr, 11 nops, 21 non-nops, 1 mov, 0 cov, 64 dwords
; FRAG prog 18/1: 1 last-baryf, 0 last-helper, 0 half, 6 full, 12 constlen
; FRAG prog 18/1: 14 cat0, 1 cat1, 11 cat2, 4 cat3, 1 cat4, 1 cat5, 0 cat6, 0 cat7
; FRAG prog 18/1: 10 sstall, 1 (ss), 39 systall, 2 (sy), 0 loops
; 14 preamble instr, 0 early-preamble
; pos (ij_pixel): r0.x
; data0: r3.y

