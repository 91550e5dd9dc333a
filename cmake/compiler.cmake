# Flags by compiler. Contraction would let the host's compiler change the bits of folded constants.
if(MSVC)
  # The warnings that are off are about conversions and negations that ISO C defines.
  add_compile_options(/utf-8 /fp:precise /W3 /wd4018 /wd4146 /wd4244 /wd4267
    $<$<COMPILE_LANG_AND_ID:C,Clang>:/clang:-ffp-contract=off> $<$<BOOL:${HONE_WERROR}>:/WX>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
  # Or a static library would have the name of its DLL's import library.
  set(CMAKE_STATIC_LIBRARY_PREFIX lib)
elseif(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wundef -Wvla -Wformat=2
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    $<$<BOOL:${HONE_WERROR}>:-Werror>)
endif()

if(MINGW)
  add_link_options(-static-libgcc) # or the DLLs would need another of GCC's
endif()

if(WIN32)
  set(hone_libm "")
else()
  set(hone_libm m)
endif()
