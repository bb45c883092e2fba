# What Alibi knows of llvm/llvm-project. docs/reach.md describes the format.

premerge:
  workflow: CI Checks
  job: Build and Test {platform}
  # Release branches keep the name that libc++'s workflow had until July 2026.
  other_workflows: ['[libc++] Conformance tests', Build and Test libc++]
  arch: x86_64
  twins: {Linux: premerge-monolithic-linux, Windows: premerge-monolithic-windows}

# From the lit configurations of LLVM 23. The first match wins.
suites:
  - {name: LLVM, dir: llvm/test}
  - {name: LLVM-Unit, dir: llvm/unittests, format: unit, check: check-llvm-unit}
  - {name: lit, dir: llvm/utils/lit/tests, check: check-lit}
  - {name: mlgo-utils, dir: llvm/utils/mlgo-utils/tests}
  - {name: Clang, dir: clang/test}
  - {name: Clang-Unit, dir: clang/unittests, format: unit, check: check-clang-unit}
  - {name: Clang Tools, dir: clang-tools-extra/test}
  - {name: Extra Tools Unit Tests, dir: clang-tools-extra/unittests, format: unit, check: check-clang-tools}
  - {name: Clangd, dir: clang-tools-extra/clangd/test}
  - {name: Clangd Unit Tests, dir: clang-tools-extra/clangd/unittests, format: unit, check: check-clangd}
  - {name: ClangIncludeCleaner, dir: clang-tools-extra/include-cleaner/test}
  - {name: clangIncludeCleaner Unit Tests, dir: clang-tools-extra/include-cleaner/unittests, format: unit, check: check-clang-tools}
  - {name: lld, dir: lld/test}
  - {name: LLD-Unit, dir: lld/unittests, format: unit, check: check-lld}
  - {name: lldb-api, dir: lldb/test/API, format: folder, host: true}
  - {name: lldb-shell, dir: lldb/test/Shell}
  - {name: lldb-unit, dir: lldb/unittests, format: unit, check: check-lldb-unit}
  - {name: MLIR, dir: mlir/test}
  - {name: MLIR-Unit, dir: mlir/unittests, format: unit, check: check-mlir}
  - {name: Flang, dir: flang/test}
  - {name: flang-Unit, dir: flang/unittests, format: unit, check: check-flang}
  - {name: flang-OldUnit, dir: flang/unittests, format: unit, check: check-flang}
  - {name: flang-rt, dir: flang-rt/test, check: check-flang-rt}
  - {name: flang-rt-Unit, dir: flang-rt/unittests, format: unit, check: check-flang-rt}
  - {name: flang-rt-OldUnit, dir: flang-rt/unittests, format: unit, check: check-flang-rt}
  - {name: BOLT, dir: bolt/test}
  - {name: BOLT-Unit, dir: bolt/unittests, format: unit, check: check-bolt}
  - {name: Polly, dir: polly/test}
  - {name: Polly-Unit, dir: polly/unittests, format: unit, check: check-polly}
  - {name: Polly - isl unit tests, dir: polly/test/UnitIsl}
  - {name: cross-project-tests, dir: cross-project-tests}
  - {name: DExTer feature tests, dir: cross-project-tests/debuginfo-tests/dexter/feature_tests}
  - {name: "*libc++abi*.cfg.in", dir: libcxxabi/test, check: check-cxxabi, host: true}
  - {name: "*libunwind*.cfg.in", dir: libunwind/test, check: check-unwind, host: true}
  - {name: "*libc++*.cfg.in", dir: libcxx/test, check: check-cxx, host: true}
  - {name: "stdlib-*.cfg.in", dir: libcxx/test, check: check-cxx, host: true}
  - {name: libc, dir: libc/test, format: unit, check: check-libc}
  - {name: libclc, dir: libclc/test, check: check-libclc}
  - {name: libsycl, dir: libsycl/test, check: check-libsycl}
  - {name: libomp, dir: openmp/runtime/test, check: check-openmp, host: true}
  - {name: OpenMP-Unit, dir: openmp/runtime/unittests, format: unit, check: check-openmp, host: true}
  - {name: ompd-test, dir: openmp/libompd/test, check: check-openmp, host: true}
  - {name: libarcher, dir: openmp/tools/archer/tests, check: check-openmp, host: true}
  - {name: OMPT multiplex, dir: openmp/tools/multiplex/tests, check: check-openmp, host: true}
  - {name: OMPT ompTest, dir: openmp/tools/omptest/test, format: unit, check: check-openmp, host: true}
  - {name: "libomptarget :: *", dir: offload/test, check: check-offload}
  - {name: Offload-Unit, dir: offload/unittests, format: unit, check: check-offload}
  - {name: ORC-RT-Unit, dir: orc-rt/test/unit, format: unit, check: check-orc-rt}
  - {name: ORC-RT, dir: orc-rt/test/regression, check: check-orc-rt}
  - {name: AddressSanitizer-Unit, dir: compiler-rt/lib/asan/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: ThreadSanitizer-Unit, dir: compiler-rt/lib/tsan/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: MemorySanitizer-Unit, dir: compiler-rt/lib/msan/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: SanitizerCommon-Unit, dir: compiler-rt/lib/sanitizer_common/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: Interception-Unit, dir: compiler-rt/lib/interception/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: MemProfiler-Unit, dir: compiler-rt/lib/memprof/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: CtxProfile-Unit, dir: compiler-rt/lib/ctx_profile/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: RealtimeSanitizer-Unit, dir: compiler-rt/lib/rtsan/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: NumericalStabilitySanitizer-Unit, dir: compiler-rt/lib/nsan/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: LLVMFuzzer-Unittest, dir: compiler-rt/lib/fuzzer/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: GwpAsan-Unittest, dir: compiler-rt/lib/gwp_asan/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: ScudoStandalone-Unit, dir: compiler-rt/lib/scudo/standalone/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: ScudoStandalone-Unit-GwpAsanTorture, dir: compiler-rt/lib/scudo/standalone/tests, format: unit, check: check-compiler-rt, host: true}
  - {name: "AddressSanitizerABI*", dir: compiler-rt/test/asan_abi, check: check-compiler-rt, host: true}
  - {name: "AddressSanitizer*", dir: compiler-rt/test/asan, check: check-compiler-rt, host: true}
  - {name: "HWAddressSanitizer*", dir: compiler-rt/test/hwasan, check: check-compiler-rt, host: true}
  - {name: "LeakSanitizer-*", dir: compiler-rt/test/lsan, check: check-compiler-rt, host: true}
  - {name: "MemorySanitizer*", dir: compiler-rt/test/msan, check: check-compiler-rt, host: true}
  - {name: "ThreadSanitizer*", dir: compiler-rt/test/tsan, check: check-compiler-rt, host: true}
  - {name: "DataFlowSanitizer*", dir: compiler-rt/test/dfsan, check: check-compiler-rt, host: true}
  - {name: "TypeSanitizer*", dir: compiler-rt/test/tysan, check: check-compiler-rt, host: true}
  - {name: "SanitizerCommon-*", dir: compiler-rt/test/sanitizer_common/TestCases, check: check-compiler-rt, host: true}
  - {name: SanitizerBinaryMetadata, dir: compiler-rt/test/metadata, check: check-compiler-rt, host: true}
  - {name: "UBSan-Minimal*", dir: compiler-rt/test/ubsan_minimal, check: check-compiler-rt, host: true}
  - {name: "UBSan-*", dir: compiler-rt/test/ubsan, check: check-compiler-rt, host: true}
  - {name: "NSan*", dir: compiler-rt/test/nsan, check: check-compiler-rt, host: true}
  - {name: "RTSAN*", dir: compiler-rt/test/rtsan, check: check-compiler-rt, host: true}
  - {name: "MemProfiler*", dir: compiler-rt/test/memprof, check: check-compiler-rt, host: true}
  - {name: "CtxProfile*", dir: compiler-rt/test/ctx_profile, check: check-compiler-rt, host: true}
  - {name: "Profile-*", dir: compiler-rt/test/profile, check: check-compiler-rt, host: true}
  - {name: "libFuzzer*", dir: compiler-rt/test/fuzzer, check: check-compiler-rt, host: true}
  - {name: "GWP-ASan*", dir: compiler-rt/test/gwp_asan, check: check-compiler-rt, host: true}
  - {name: "Scudo*", dir: compiler-rt/test/scudo, check: check-compiler-rt, host: true}
  - {name: "SafeStack*", dir: compiler-rt/test/safestack, check: check-compiler-rt, host: true}
  - {name: ShadowCallStack, dir: compiler-rt/test/shadowcallstack, check: check-compiler-rt, host: true}
  - {name: "cfi-*", dir: compiler-rt/test/cfi, check: check-compiler-rt, host: true}
  - {name: "XRay*", dir: compiler-rt/test/xray, check: check-compiler-rt, host: true}
  - {name: "ORC-*", dir: compiler-rt/test/orc, check: check-compiler-rt, host: true}
  - {name: Builtins, dir: compiler-rt/test/builtins, check: check-compiler-rt, host: true}
  - {name: "Builtins-*", dir: compiler-rt/test/builtins/Unit, check: check-compiler-rt, host: true}

# The first match wins.
build_paths:
  - {output: tools/clang/tools/extra/, source: clang-tools-extra/}
  - {output: tools/clang/runtime/, source: compiler-rt/}
  - {output: tools/clang/, source: clang/}
  - {output: tools/lld/, source: lld/}
  - {output: tools/lldb/, source: lldb/}
  - {output: tools/mlir/, source: mlir/}
  - {output: tools/flang/, source: flang/}
  - {output: tools/bolt/, source: bolt/}
  - {output: tools/polly/, source: polly/}
  - {output: projects/compiler-rt/, source: compiler-rt/}
  - {output: projects/openmp/, source: openmp/}
  - {output: projects/libc/, source: libc/}
  - {output: projects/cross-project-tests/, source: cross-project-tests/}
  - {output: compiler-rt/, source: compiler-rt/}
  - {output: libc/, source: libc/}
  - {output: libcxx/, source: libcxx/}
  - {output: libcxxabi/, source: libcxxabi/}
  - {output: libunwind/, source: libunwind/}
  - {output: openmp/, source: openmp/}
  - {output: offload/, source: offload/}
  - {output: flang-rt/, source: flang-rt/}
  - {output: libclc/, source: libclc/}
  - {output: libsycl/, source: libsycl/}
  - {output: orc-rt/, source: orc-rt/}
  - {output: examples/, source: llvm/examples/, confirm: true}
  - {output: lib/, source: llvm/lib/, confirm: true}
  - {output: tools/, source: llvm/tools/, confirm: true}
  - {output: unittests/, source: llvm/unittests/, confirm: true}
  - {output: utils/, source: llvm/utils/, confirm: true}

build_files: ["**/CMakeLists.txt", "**/*.{cmake,cmake.in,exports}", "**/cmake/**"]
ci_scripts: [".ci/**", ".github/workflows/premerge.yaml", ".github/workflows/containers/**"]

# The first rule that covers a file decides. A file that none covers, such as most of llvm/, can affect everything.
reach:
  # Builders' own scripts and configurations, which decide how every project is built.
  - changed: ["{clang,flang,offload,lldb,mlir}/cmake/caches/**", "*/ci/*.py"]

  # Tests. Their helpers, and those that the build compiles, fall through to the later rules.
  - changed: ["lldb/test/API/*/*/**"]
    except: ["**/lit.*", "**/[a-z]*.py", "**/*.h", "**/Inputs/**"]
    kind: tests
    within: folder
  - changed: ["llvm/utils/lit/tests/**"]
    kind: tests
    within: folder
  - changed:
      - "{llvm,clang,clang-tools-extra,lld,mlir,flang,flang-rt,bolt,polly,compiler-rt,offload,libcxx,libcxxabi,libunwind}/test/**/*.{ll,mir,s,S,c,cc,cpp,cppm,m,mm,cl,cu,hip,hlsl,f,f90,F90,cuf,mlir,fir,cir,td,test,yaml}"
      - "{lldb/test/Shell,openmp/runtime/test}/**/*.{s,c,cpp,m,test,yaml}"
      - "llvm/test/MC/Disassembler/**/*.txt"
    except:
      - "**/{Inputs,inputs,Helpers,SharedLibs,support,Common,common,include}/**"
      - "{mlir,flang}/test/{lib,CAPI,python/lib}/**"
      - "mlir/test/python/**/*.td"
      - "clang-tools-extra/test/**/*Module.cpp"
      - "libcxx/test/{tools,benchmarks}/**"
    kind: tests
    within: file
  - changed: ["{llvm,clang,lld,bolt,polly}/test/**"]
    except: ["**/CMakeLists.txt"]
    kind: tests
    affects: ["{llvm,clang,clang-tools-extra,lld,lldb,bolt,polly}/test/**", "cross-project-tests/**"]
  - changed: ["{libcxx,libcxxabi,libunwind}/test/**"]
    except: ["**/CMakeLists.txt"]
    kind: tests
    affects: ["{libcxx,libcxxabi,libunwind}/**"]
  - changed: ["{llvm,clang,clang-tools-extra,lld,lldb,mlir,flang,bolt,polly}/**/unittests/**/*.cpp"]
    kind: tests
    affects: ["**/unittests/**"]
    within: project
  - changed: ["{llvm,clang,clang-tools-extra,lld,lldb,mlir,flang,bolt,polly}/**/unittests/**"]
    kind: tests
    affects: ["**/unittests/**"]

  # Prose, beginning with what tests read.
  - changed: ["llvm/docs/CommandGuide/*.{rst,md}"]
    kind: prose
    affects: ["llvm/test/tools/**/{cmdline,help}*"]
    everything_when: &docs {job: "(?i)sphinx|doxygen|(^|[^a-z])(docs?|html|man)([^a-z]|$)", output: "(?i)sphinx|doxygen"}
  - changed: ["clang/docs/{ClangFormat*,LibASTMatchers*,analyzer/**/*}.{rst,md,html}"]
    kind: prose
    affects: ["clang/test/**/*{docs,updated}*"]
    everything_when: *docs
  - changed: ["clang-tools-extra/docs/**/*.{rst,md}"]
    kind: prose
    affects: ["clang-tools-extra/test/clang-tidy/infrastructure/**"]
    everything_when: *docs
  - changed: ["libcxx/docs/{FeatureTestMacroTable.rst,Status/*}"]
    kind: prose
    affects: ["libcxx/test/libcxx/**"]
    everything_when: *docs
  - changed: ["**/*.{rst,md}", "*/{docs,www}/**/*.{html,css,png,svg,jpg,csv,dot}", "*/docs/conf.py", "**/README.txt", ".mailmap", ".git-blame-ignore-revs"]
    except: ["**/{test,tests,unittests}/**"]
    kind: prose
    affects: []
    everything_when: *docs

  # Other build systems, and CI's own files.
  - changed: ["utils/bazel/**"]
    kind: tool
    affects: []
    everything_when: {job: "(?i)bazel"}
  - changed: ["llvm/utils/gn/**"]
    kind: tool
    affects: []
    everything_when: {job: "(?i)(^|[^a-z])gn([^a-z]|$)"}
  - changed: [".github/**", "llvm/utils/{git,release}/**"]
    kind: tool
    affects: []
    everything_when: {job: "(?m)^GitHub Actions$"}

  # Tools of tests that are scripts, whose commands cannot be read. llvm.tsv covers the others.
  - changed: ["llvm/utils/{update_*.py,UpdateTestChecks/**}"]
    kind: tool
    affects: ["{llvm,clang}/test/**/{UpdateTestChecks,update_*}/**"]

  - changed: ["llvm/lib/Target/*/**"]
    kind: target
    # lldb disassembles code for any target, and Clang parses its inline assembly.
    affects: ["lldb/**/{postmortem,gdb_remote_client,disassemble,macosx}/**", "clang*/**/*asm*"]
    # These use no code generator but the machine's own, and any that they name.
    spares:
      - "{clang-tools-extra,offload/test,flang-rt,llvm/utils/lit}/**"
      - "clang/test/{Analysis,AST,ClangScanDeps,Format,Index,Interpreter,Lexer,Preprocessor,Tooling}/**"
      - "llvm/test/ExecutionEngine/{MCJIT,Orc,OrcLazy}/**"
      - "mlir/test/Integration/**/{CPU,CUDA,ROCM}/**"
    toolchain: true

  # Clang holds these and uses them only when it is asked to, which the tests that just compile and run a program never do.
  - changed: ["clang/{lib,include/clang}/{Format,Index,ExtractAPI,*StaticAnaly*,CIR}/**"]
    kind: tool
    affects: &uses_clang ["{clang,clang-tools-extra,lldb,flang,bolt,polly,cross-project-tests}/**", &runtimes "{compiler-rt,libc,libcxx,libcxxabi,libunwind,openmp,offload,flang-rt,libclc,libsycl,orc-rt,llvm-libgcc,runtimes}/**"]
    spares: ["{compiler-rt,offload,openmp}/**", "lldb/test/API/**"]
    everything_when: &cir {job: "(?i)(^|[^a-z])cir([^a-z]|$)", output: "-fclangir|-emit-cir|clangCIR"}

  # Projects: what links them, what they compile, and whose tests run them.
  - changed: ["clang/**"]
    affects: *uses_clang
    toolchain: true
  - changed: ["lld/**"]
    affects: ["{lld,bolt,cross-project-tests,lldb,clang,flang}/**", "{mlir/test/Integration,llvm/test/tools}/**", *runtimes]
    toolchain: true
  - changed: ["mlir/**"]
    affects: ["{mlir,flang,flang-rt,offload,openmp,cross-project-tests}/**", "clang/**/{CIR,cir-*}/**"]
    # Clang can be built with MLIR or Polly inside, and uses them only when it is asked to.
    spares: [&not_fortran "{offload,openmp}/**/*.{c,cpp,cu}", &c_runtimes "{compiler-rt,libc,libcxx,libcxxabi,libunwind}/**"]
    everything_when: *cir
  - changed: ["flang/**", "flang-rt/**"]
    affects: ["{flang,flang-rt,offload,openmp}/**"]
    spares: [*not_fortran]
  - changed: ["lldb/**"]
    affects: ["{lldb,cross-project-tests}/**"]
  - changed: ["clang-tools-extra/**"]
    affects: ["{clang-tools-extra,libc,libcxx}/**"]
  - changed: ["polly/**"]
    affects: ["{polly,llvm,clang,flang,lld}/**"]
    spares: [*not_fortran, *c_runtimes]
    everything_when: {job: "(?i)polly"}
  - changed: ["compiler-rt/**"]
    affects: ["{lldb,cross-project-tests,bolt}/**", "clang/{test,unittests}/{Interpreter,Driver}/**", "flang/test/{Driver,Runtime,Integration}/**", *runtimes]
    toolchain: true
  - changed: ["{libcxx,libcxxabi}/**"]
    affects: ["{lldb,cross-project-tests}/**", *runtimes]
    toolchain: true
  - changed: ["libunwind/**"]
    affects: ["{lldb,lld,cross-project-tests}/**", *runtimes]
    toolchain: true
  - changed: ["libc/**"]
    # LLVM's own floating-point code includes these.
    except: ["libc/{shared,src/__support,hdr,include}/**"]
    affects: [*runtimes]
  - changed: ["{openmp,offload}/**"]
    affects: ["{openmp,offload,libsycl,flang,flang-rt}/**", "mlir/test/Integration/**"]
  - changed: ["runtimes/**"]
    affects: ["{lldb,flang,cross-project-tests}/**", *runtimes]
    toolchain: true
  - changed: ["bolt/**"]
    within: project
    everything_when: {job: "(?i)bolt|fuchsia"}
  - changed: ["{cross-project-tests,libclc,libsycl,orc-rt,llvm-libgcc}/**"]
    within: project

# From llvm-zorg's list of builders. One that is not here may compile LLVM again with the compiler that it just built.
builders:
  - single_stage: true
    names: [
      "premerge *", aosp-O3-polly-before-vectorizer-unprofitable, arc-builder, clang-aarch64-global-isel, clang-aarch64-quick,
      clang-aarch64-sve-vla, clang-aarch64-sve-vls, clang-aarch64-sve2-vla, clang-arm64-windows-msvc, clang-armv7-global-isel,
      clang-armv8-quick, clang-cmake-x86_64-avx512-linux, clang-cmake-x86_64-avx512-win, clang-csky-hardfp, clang-csky-soft,
      clang-debian-cpp20, clang-flang-ppc64-aix, clang-hexagon-elf, clang-loongarch64-linux, clang-m68k-linux,
      clang-m68k-linux-cross, clang-mips64el-linux, clang-ppc64le-linux-test-suite, clang-ppc64le-rhel,
      clang-rv64gc-qemu-user-single-stage, clang-s390x-linux, clang-s390x-linux-lnt, clang-solaris11-amd64, clang-solaris11-sparcv9,
      clang-sparc64-linux, clang-x86_64-debian-fast, clang-x86_64-linux-abi-test, clang-xcore-ubuntu-20-x64, clangd-ubuntu-tsan,
      cross-project-tests-sie-ubuntu, cross-project-tests-sie-ubuntu-dwarf5, flang-aarch64-dylib, flang-aarch64-latest-gcc,
      flang-aarch64-libcxx, flang-aarch64-out-of-tree, flang-aarch64-rel-assert, flang-aarch64-release, flang-aarch64-sharedlibs,
      flang-arm64-windows-msvc, flang-arm64-windows-msvc-testsuite, flang-runtime-cuda-gcc, flang-x86_64-knl-linux,
      flang-x86_64-windows, intel-sycl-gpu, intel-sycl-gpu-win, libunwind-sphinx-docs, lld-sphinx-docs, lld-x86_64-ubuntu-fast,
      lldb-aarch64-ubuntu, lldb-aarch64-windows, lldb-arm-ubuntu, lldb-x86_64-debian, lldb-x86_64-win, llvm-clang-aarch64-darwin,
      llvm-clang-ubuntu-x-aarch64-pac-ret, llvm-clang-ubuntu-x-aarch64-pauthtest, llvm-clang-win-x-aarch64, llvm-clang-win-x-armv7l,
      llvm-clang-x86_64-darwin, llvm-clang-x86_64-expensive-checks-debian, llvm-clang-x86_64-expensive-checks-ubuntu,
      llvm-clang-x86_64-expensive-checks-win, llvm-clang-x86_64-gcc-ubuntu, llvm-clang-x86_64-gcc-ubuntu-no-asserts,
      llvm-clang-x86_64-sie-ps5-fast, llvm-clang-x86_64-sie-ubuntu-fast, llvm-clang-x86_64-sie-win, llvm-clang-x86_64-win-fast,
      llvm-nvptx-nvidia-ubuntu, llvm-nvptx-nvidia-win, llvm-nvptx64-nvidia-ubuntu, llvm-nvptx64-nvidia-win, llvm-s390x-zos,
      llvm-x86_64-debian-dylib, llvm-x86_64-debugify-coverage, ml-opt-dev-x86-64, ml-opt-devrel-x86-64, mlir-nvidia,
      mlir-nvidia-gcc7, mlir-rocm-mi200, mlir-s390x-linux, mlir-s390x-linux-werror, nvhpc-flang-x86_64-linux,
      openmp-clang-x86_64-linux-debian, openmp-gcc-x86_64-linux-debian, openmp-offload-cuda-project, openmp-offload-cuda-runtime,
      openmp-offload-rhel-8_8, openmp-offload-rhel-9_4, openmp-s390x-linux, polly-arm-linux, polly-sphinx-docs,
      ppc64le-flang-rhel-clang, ppc64le-mlir-rhel-clang, premerge-monolithic-linux, premerge-monolithic-windows,
      publish-doxygen-docs, publish-lnt-sphinx-docs, publish-runtimes-sphinx-docs, publish-sphinx-docs,
      release-noassertions-warnings, reverse-iteration,
    ]
  - {names: [llvm-clang-x86_64-win-fast, aosp-O3-polly-before-vectorizer-unprofitable], arch: armv7}
  - {names: ["llvm-clang-win-x-*", "llvm-clang-ubuntu-x-*", clang-m68k-linux-cross, clang-hexagon-elf, "clang-csky-*", arc-builder, polly-arm-linux], arch: x86_64}
  - {names: ["*"], installs_nothing: true}

later_stage:
  job: "(?i-u)stage[ _-]?[2-4]|check 2|bootstrap|test[ -]suite"
  # Single-stage builders have a `stage1` folder too. A later stage runs its compiler.
  output: '(?-u)bootstrap|[Ss]tage[_-]?[2-4]|stage-?1[._-]install|stage-?1[/\\]+bin[/\\]+(clang|ld|lld)|llvm_build[0_]'

toolchain: [clang, lld, LTO, llvm-ar, llvm-nm, llvm-objcopy, llvm-profdata, llvm-symbolizer, llvm-bolt, merge-fdata, llvm-rc, llvm-mt, llvm-ml]

# The programs whose sources start another. One that a command's arguments name counts as started anyway.
launchers:
  - names: [clang, flang]
    unless: [-cc1, -cc1as, -fc1, "-###"]
    starts: &driver_tools [
      clang, flang, lld, LTO, llc, opt, llvm-mc, llvm-ml, llvm-as, llvm-link, llvm-ar, llvm-objcopy, llvm-ifs, llvm-lipo, dsymutil, llvm-dwarfdump,
      clang-linker-wrapper, clang-nvlink-wrapper, clang-sycl-linker, clang-offload-bundler, llvm-offload-binary, offload-arch,
    ]
  - names: [clang-linker-wrapper, clang-nvlink-wrapper, clang-sycl-linker, clang-offload-bundler, llvm-rc, dsymutil, f18-parse-demo]
    starts: *driver_tools
  - {names: [mlir-opt], starts: [lld]}
  - {names: [lli], starts: [lli-child-target]}
  - {names: [llvm-jitlink], starts: [llvm-jitlink-executor]}
  - names: [lldb, lldb-dap, lldb-server, lldb-test, lldb-mcp, clangd, llvm-reduce, mlir-reduce, reduce-chunk-list, fakeflang]

generators:
  - {sources: ["mlir/{lib,tools}/{TableGen,mlir-tblgen}/**"], writes: '\.(h|cpp)\.inc$'}
  - {sources: ["clang/utils/TableGen/**"], writes: 'clang/.*\.inc$'}
  - {sources: ["llvm/{lib,utils}/TableGen/**"], writes: 'Gen[A-Za-z]+\.inc$|llvm/(IR|TargetParser)/.*\.inc$'}

targets:
  - {name: AArch64, aliases: [arm64, apple, darwin], kin: [ARM]}
  - {name: AMDGPU, aliases: [amdgcn, r600, rocm, hip], device: true}
  - {name: ARC, always_named: true}
  - {name: ARM, aliases: [armv, armhf, thumb, thumb2], kin: [AArch64]}
  - {name: AVR, always_named: true}
  - {name: BPF, aliases: [bpfel, bpfeb], always_named: true}
  - {name: CSKY, always_named: true}
  - {name: DirectX, aliases: [dxil], kin: [SPIRV], device: true}
  - {name: Hexagon, always_named: true}
  - {name: Lanai, always_named: true}
  - {name: LoongArch, always_named: true}
  - {name: M68k, always_named: true}
  - {name: Mips, always_named: true}
  - {name: MSP430, always_named: true}
  - {name: NVPTX, aliases: [cuda, nvidia], device: true}
  - {name: PowerPC, aliases: [ppc, aix], always_named: true}
  - {name: RISCV, aliases: [rv32, rv64], always_named: true}
  - {name: Sparc, always_named: true}
  - {name: SPIRV, aliases: [spir-v, sycl], kin: [DirectX], device: true}
  - {name: SystemZ, aliases: [s390], always_named: true}
  - {name: VE, always_named: true}
  - {name: WebAssembly, aliases: [wasm], always_named: true}
  - {name: X86, aliases: [x86-64, x86_64, x64, i386, i686, amd64, apple, darwin]}
  - {name: XCore, always_named: true}
  - {name: Xtensa, always_named: true}

# A source and a test that share a folder or file name need no entry.
components:
  - name: debug info
    changed: ["llvm/lib/CodeGen/{AsmPrinter/{Dwarf,DIE,CodeView,Debug,Dbg}*,LiveDebug*,LiveDebugValues/*}", "llvm/lib/IR/{DebugInfo,DIBuilder}*", "clang/lib/CodeGen/CGDebugInfo*"]
    tests: ["{llvm,clang}/test/DebugInfo/**", "clang/test/**/debug-info*", "cross-project-tests/debuginfo-tests/**"]
  - name: the static analyzer
    changed: ["clang/{lib,include/clang}/{StaticAnalyzer,Analysis}/**"]
    tests: ["clang/{test,unittests}/{Analysis,StaticAnalyzer}/**"]
  - name: OpenMP offloading
    changed:
      - "clang/lib/CodeGen/*OpenMP*"
      - "clang/tools/clang-{linker,nvlink}-wrapper/**"
      - "llvm/{lib,include/llvm}/Frontend/{OpenMP,Offloading}/**"
      - "llvm/lib/Transforms/IPO/OpenMPOpt*"
      - "offload/{libomptarget,plugins-nextgen,DeviceRTL,include,src}/**"
      - "openmp/device/**"
    tests: ["offload/test/**"]
  - name: OpenMP code generation
    changed: ["llvm/{lib,include/llvm}/Frontend/OpenMP/**"]
    tests: ["{clang,flang}/test/**/OpenMP/**", "mlir/test/Target/LLVMIR/{omp,openmp}*"]
  - name: the OpenMP runtime
    changed: ["openmp/runtime/src/**"]
    tests: ["openmp/runtime/test/**"]
  - name: the code generator
    changed: ["llvm/{lib,include/llvm}/CodeGen/**"]
    tests: ["llvm/test/{CodeGen,MachineVerifier}/**"]
  - name: semantic analysis
    changed: ["clang/{lib,include/clang}/Sema/**"]
    tests: ["clang/test/{Sema*,CXX}/**"]
  - name: Clang's code generation
    changed: ["clang/lib/CodeGen/**"]
    tests: ["clang/test/CodeGen*/**"]
  - name: modules and precompiled headers
    changed: ["clang/{lib,include/clang}/Serialization/**"]
    tests: ["clang/test/{Modules,PCH}/**"]
  - name: dependency scanning
    changed: ["clang/**/{DependencyScanning,clang-scan-deps}/**"]
    tests: ["clang/test/ClangScanDeps/**"]
  - name: the preprocessor
    changed: ["clang/{lib,include/clang}/Lex/**"]
    tests: ["clang/test/{Lexer,Preprocessor}/**"]
  - name: the vectorizers
    changed: ["llvm/lib/Transforms/Vectorize/{VPlan,LoopVectoriz}*"]
    tests: ["llvm/test/Transforms/LoopVectorize/**"]
  - name: the pass pipelines
    changed: ["llvm/lib/Passes/**"]
    tests: ["llvm/test/Other/new-pm*", "llvm/test/Transforms/PhaseOrdering/**"]
  - name: the sanitizers' shared runtime
    changed: ["compiler-rt/lib/{sanitizer_common,interception}/**"]
    tests: ["compiler-rt/test/*san/**"]
  - {name: AddressSanitizer, changed: ["llvm/lib/Transforms/Instrumentation/AddressSanitizer*"], tests: ["compiler-rt/test/asan/**"]}
  - {name: HWAddressSanitizer, changed: ["llvm/lib/Transforms/Instrumentation/HWAddress*"], tests: ["compiler-rt/test/hwasan/**"]}
  - {name: MemorySanitizer, changed: ["llvm/lib/Transforms/Instrumentation/MemorySanitizer*"], tests: ["compiler-rt/test/msan/**"]}
  - {name: ThreadSanitizer, changed: ["llvm/lib/Transforms/Instrumentation/ThreadSanitizer*"], tests: ["compiler-rt/test/tsan/**"]}
  - {name: DataFlowSanitizer, changed: ["llvm/lib/Transforms/Instrumentation/DataFlow*"], tests: ["compiler-rt/test/dfsan/**"]}
  - {name: TypeSanitizer, changed: ["llvm/lib/Transforms/Instrumentation/TypeSanitizer*"], tests: ["compiler-rt/test/tysan/**"]}
  - {name: NumericalStabilitySanitizer, changed: ["llvm/lib/Transforms/Instrumentation/Numerical*"], tests: ["compiler-rt/test/nsan/**"]}
  - {name: RealtimeSanitizer, changed: ["llvm/lib/Transforms/Instrumentation/Realtime*"], tests: ["compiler-rt/test/rtsan/**"]}
  - name: instrumented profiles
    changed: ["llvm/{lib,include/llvm}/{ProfileData,Transforms/Instrumentation}/InstrProf*"]
    tests: ["compiler-rt/test/profile/**"]
  - name: libc++ in the debugger
    changed: ["libcxx/include/**"]
    tests: ["lldb/test/API/{functionalities/data-formatter/data-formatter-stl,commands/expression/import-std-module}/**"]
  - name: lldb's test harness
    changed: ["lldb/packages/Python/lldbsuite/test/{*.py,builders/**,make/**}", "lldb/test/API/*.py"]
    tests: ["lldb/test/API/**"]
  - name: libc++'s test harness
    changed: ["libcxx/utils/libcxx/test/**", "libcxx/test/configs/**"]
    tests: ["{libcxx,libcxxabi,libunwind}/test/**"]
  - name: the expression evaluator
    changed: ["lldb/source/{Expression,Plugins/ExpressionParser,Plugins/TypeSystem}/**"]
    tests: ["lldb/test/{API/commands/expression,Shell/Expr}/**"]
  - name: data formatters
    changed: ["lldb/source/{DataFormatters,Plugins/Language}/**"]
    tests: ["lldb/test/API/functionalities/data-formatter/**"]
  - name: BOLT's instrumentation
    changed: ["bolt/runtime/**", "bolt/lib/{RuntimeLibs/**,Passes/Instrumentation*}"]
    tests: ["bolt/test/runtime/**"]

compilers:
  - {names: [clang, clang++, clang-cl], sources: ["{clang,llvm}/{lib,include}/**"]}
  - {names: [flang, flang-new, bbc, tco, fir-opt], sources: ["flang/{lib,include}/**"]}
  - {names: [llc, opt], sources: ["llvm/{lib,include}/**"]}
  - {names: [mlir-opt], sources: ["mlir/{lib,include}/**"]}
  - {names: [lld, ld.lld, ld64.lld, lld-link, wasm-ld], sources: ["lld/**"]}

common_names: [
  lib, include, source, src, test, tests, unittests, unit, tools, utils, cmake, modules, runtime, plugins, inputs, testcases,
  llvm, clang, mlir, flang, lldb, bolt, polly, libcxx, std, api, shell, commands, functionalities, integration, examples,
  transforms, dialect, conversion, target, analysis, ir, support, common, core, generic, basic, main, config, cmakelists,
  linux, posix, windows, darwin, python, types, ops, passes, invalid, canonicalize,
]
