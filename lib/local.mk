include_HEADERS = include/svante.h
pkginclude_HEADERS = include/svante/array.h include/svante/context.h \
	include/svante/coulomb.h include/svante/dynamics.h include/svante/kinetics.h \
	include/svante/ode.h include/svante/particles.h

# What both the library and the utilities have: mostly files in and out.
noinst_LTLIBRARIES += lib/libtext.la
lib_libtext_la_SOURCES = \
	lib/core/archive.c \
	lib/core/archive.h \
	lib/core/atomic_file.c \
	lib/core/atomic_file.h \
	lib/core/elements.c \
	lib/core/elements.h \
	lib/core/growing.c \
	lib/core/growing.h \
	lib/core/number.c \
	lib/core/number.h \
	lib/core/text_reader.c \
	lib/core/text_reader.h \
	lib/pairs/neighbours.c \
	lib/pairs/neighbours.h

# Particle files and tables: private to the utilities and the tests.
noinst_LTLIBRARIES += lib/libio.la
lib_libio_la_SOURCES = \
	lib/io/data.h \
	lib/io/data_atoms.c \
	lib/io/data_frame.c \
	lib/io/data_header.c \
	lib/io/data_parser.h \
	lib/io/data_read.c \
	lib/io/data_replicate.c \
	lib/io/data_write.c \
	lib/io/dcd.c \
	lib/io/dcd.h \
	lib/io/journal.c \
	lib/io/journal.h \
	lib/io/table.h \
	lib/io/table_cells.c \
	lib/io/table_cells.h \
	lib/io/table_header.c \
	lib/io/table_header.h \
	lib/io/table_names.c \
	lib/io/table_read.c \
	lib/io/table_write.c \
	lib/io/upright.h \
	lib/io/xyz.h \
	lib/io/xyz_comment.c \
	lib/io/xyz_read.c \
	lib/io/xyz_replicate.c \
	lib/io/xyz_write.c
lib_libio_la_LIBADD = lib/libtext.la

# Models as text, as CUDA and in the cache: also for tests of those parts alone.
noinst_LTLIBRARIES += lib/libmodel.la
lib_libmodel_la_SOURCES = \
	lib/ode/cache.c \
	lib/ode/cache.h \
	lib/ode/derive.c \
	lib/ode/derive.h \
	lib/ode/graph.c \
	lib/ode/graph.h \
	lib/ode/source.c \
	lib/ode/source.h \
	lib/ode/xpp.h \
	lib/ode/xpp_arrays.c \
	lib/ode/xpp_calls.c \
	lib/ode/xpp_event.c \
	lib/ode/xpp_features.c \
	lib/ode/xpp_formula.c \
	lib/ode/xpp_lines.c \
	lib/ode/xpp_model.c \
	lib/ode/xpp_names.c \
	lib/ode/xpp_operations.c \
	lib/ode/xpp_options.c \
	lib/ode/xpp_parser.h \
	lib/ode/xpp_scope.c \
	lib/ode/xpp_scope.h \
	lib/ode/xpp_statements.c \
	lib/ode/xpp_values.c

lib_LTLIBRARIES = lib/libsvante.la
lib_libsvante_la_SOURCES = \
	lib/core/array_check.c \
	lib/core/array_check.h \
	lib/core/backend.c \
	lib/core/backend.h \
	lib/core/clock.h \
	lib/core/context.c \
	lib/core/context.h \
	lib/core/cpu.c \
	lib/core/cpu.h \
	lib/core/devices.c \
	lib/core/fault.c \
	lib/core/fault.h \
	lib/core/kernels.h \
	lib/core/message.h \
	lib/core/module.c \
	lib/core/module.h \
	lib/core/parallel.c \
	lib/core/parallel.h \
	lib/core/private.c \
	lib/core/private.h \
	lib/core/portable.h \
	lib/core/queue.h \
	lib/core/value.h \
	lib/coulomb/allpairs.h \
	lib/coulomb/allpairs_cpu.c \
	lib/coulomb/allpairs_engine.c \
	lib/coulomb/allpairs_engine.h \
	lib/coulomb/allpairs_kernel.h \
	lib/coulomb/allpairs_loops.h \
	lib/coulomb/allpairs_tuner.c \
	lib/coulomb/audit_math.h \
	lib/coulomb/batch.c \
	lib/coulomb/batch.h \
	lib/coulomb/batch_cpu.c \
	lib/coulomb/batch_kernel.h \
	lib/coulomb/batch_math.h \
	lib/coulomb/bulk.h \
	lib/coulomb/bulk_cost.c \
	lib/coulomb/bulk_cost.h \
	lib/coulomb/bulk_cpu.c \
	lib/coulomb/bulk_dipoles_math.h \
	lib/coulomb/bulk_errors.c \
	lib/coulomb/bulk_gauge.c \
	lib/coulomb/bulk_gauge.h \
	lib/coulomb/bulk_math.h \
	lib/coulomb/bulk_method.c \
	lib/coulomb/bulk_method.h \
	lib/coulomb/bulk_prepare.c \
	lib/coulomb/bulk_propose.c \
	lib/coulomb/bulk_propose.h \
	lib/coulomb/bulk_settle.c \
	lib/coulomb/bulk_settle.h \
	lib/coulomb/bulk_shape.c \
	lib/coulomb/bulk_shape.h \
	lib/coulomb/bulk_sum.c \
	lib/coulomb/bulk_sum.h \
	lib/coulomb/bulk_tuner.c \
	lib/coulomb/bulk_verdict_math.h \
	lib/coulomb/choice.c \
	lib/coulomb/choice.h \
	lib/coulomb/contest.c \
	lib/coulomb/compute.c \
	lib/coulomb/delegate.h \
	lib/coulomb/design.c \
	lib/coulomb/design.h \
	lib/coulomb/direct.c \
	lib/coulomb/domain_sum.c \
	lib/coulomb/domain_sum.h \
	lib/coulomb/drive.c \
	lib/coulomb/drive.h \
	lib/coulomb/encounter_math.h \
	lib/coulomb/evaluation.h \
	lib/coulomb/ewald.h \
	lib/coulomb/ewald_cpu.c \
	lib/coulomb/ewald_kernel.h \
	lib/coulomb/ewald_math.h \
	lib/coulomb/extent.c \
	lib/coulomb/extent.h \
	lib/coulomb/green.c \
	lib/coulomb/green.h \
	lib/coulomb/green_math.h \
	lib/coulomb/images_math.h \
	lib/coulomb/influence.c \
	lib/coulomb/influence.h \
	lib/coulomb/interaction_math.h \
	lib/coulomb/measure.c \
	lib/coulomb/measure.h \
	lib/coulomb/mmm1d.c \
	lib/coulomb/mmm1d_error.c \
	lib/coulomb/mmm1d_error.h \
	lib/coulomb/mmm1d_fit.c \
	lib/coulomb/mmm1d_fit.h \
	lib/coulomb/mmm1d_fit_far.c \
	lib/coulomb/mmm1d_fit_near.c \
	lib/coulomb/mmm1d_math.h \
	lib/coulomb/mmm1d_tables.h \
	lib/coulomb/modes.h \
	lib/coulomb/modes_cpu.c \
	lib/coulomb/modes_math.h \
	lib/coulomb/p3m_estimate.c \
	lib/coulomb/plan.c \
	lib/coulomb/plan.h \
	lib/coulomb/plan_text.c \
	lib/coulomb/private.c \
	lib/coulomb/private.h \
	lib/coulomb/sample.c \
	lib/coulomb/solver.c \
	lib/coulomb/solver.h \
	lib/coulomb/solver_archive.c \
	lib/coulomb/splitting.c \
	lib/coulomb/splitting.h \
	lib/coulomb/strays.h \
	lib/coulomb/strays_cpu.c \
	lib/coulomb/strays_math.h \
	lib/coulomb/survey_math.h \
	lib/coulomb/truncation.c \
	lib/coulomb/truncation.h \
	lib/coulomb/tuner.c \
	lib/coulomb/tuning.h \
	lib/coulomb/upkeep.c \
	lib/coulomb/upkeep.h \
	lib/coulomb/verdict_math.h \
	lib/dipolar/dipolar.h \
	lib/dipolar/dipolar_cpu.c \
	lib/dipolar/dipolar_kernel.h \
	lib/dipolar/dipolar_loops.h \
	lib/dipolar/multipole.h \
	lib/dipolar/multipole_math.h \
	lib/dipolar/pair_math.h \
	lib/dipolar/screened_law.c \
	lib/kinetics/border_math.h \
	lib/kinetics/cell_math.h \
	lib/kinetics/classify.c \
	lib/kinetics/falloff_math.h \
	lib/kinetics/gas_math.h \
	lib/kinetics/general_math.h \
	lib/kinetics/layout.h \
	lib/kinetics/model_reactor.c \
	lib/kinetics/model_reactor.h \
	lib/kinetics/nasa_math.h \
	lib/kinetics/network.c \
	lib/kinetics/network.h \
	lib/kinetics/pattern.c \
	lib/kinetics/pattern.h \
	lib/kinetics/precision_math.h \
	lib/kinetics/pressure_math.h \
	lib/kinetics/reactor.c \
	lib/kinetics/reactor_math.h \
	lib/kinetics/rounds.c \
	lib/kinetics/rounds_math.h \
	lib/kinetics/source.c \
	lib/kinetics/source.h \
	lib/kinetics/sparse_math.h \
	lib/kinetics/sums.c \
	lib/kinetics/sums.h \
	lib/kinetics/sums_math.h \
	lib/kinetics/tables.c \
	lib/kinetics/tables.h \
	lib/kinetics/tail_math.h \
	lib/math/chebyshev.c \
	lib/math/chebyshev.h \
	lib/math/double_double.h \
	lib/math/median.h \
	lib/math/pack_avx2.h \
	lib/math/random.h \
	lib/math/real.h \
	lib/math/select.c \
	lib/math/select.h \
	lib/math/special.c \
	lib/math/special.h \
	lib/mechanism/balance.c \
	lib/mechanism/chemkin.h \
	lib/mechanism/chemkin_auxiliary.c \
	lib/mechanism/chemkin_entry.c \
	lib/mechanism/chemkin_reaction.c \
	lib/mechanism/chemkin_reaction.h \
	lib/mechanism/chemkin_sections.c \
	lib/mechanism/chemkin_thermo.c \
	lib/mechanism/constants.h \
	lib/mechanism/duplicates.c \
	lib/mechanism/equation.c \
	lib/mechanism/equation.h \
	lib/mechanism/fortran.c \
	lib/mechanism/fortran.h \
	lib/mechanism/loader.c \
	lib/mechanism/loader.h \
	lib/mechanism/mechanism.c \
	lib/mechanism/mechanism.h \
	lib/mechanism/names.c \
	lib/mechanism/names.h \
	lib/mechanism/pool.c \
	lib/mechanism/pool.h \
	lib/mechanism/rate_check.c \
	lib/mechanism/reaction.c \
	lib/mechanism/reaction.h \
	lib/mechanism/species.c \
	lib/mechanism/species.h \
	lib/mechanism/units.c \
	lib/mechanism/units.h \
	lib/mechanism/yaml_library.c \
	lib/mechanism/yaml_phase.c \
	lib/mechanism/yaml_reaction.c \
	lib/mechanism/yaml_reader.h \
	lib/mechanism/yaml_species.c \
	lib/mechanism/yaml_tree.c \
	lib/mechanism/yaml_tree.h \
	lib/mechanism/yaml_value.c \
	lib/mechanism/yaml_value.h \
	lib/mesh/fft_cpu.c \
	lib/mesh/mesh.c \
	lib/mesh/mesh.h \
	lib/mesh/mesh_cpu.c \
	lib/mesh/mesh_kernel.h \
	lib/mesh/mesh_loops.h \
	lib/mesh/window.c \
	lib/mesh/window.h \
	lib/mesh/window_math.h \
	lib/ode/balancer.h \
	lib/ode/band.c \
	lib/ode/band.h \
	lib/ode/batch.c \
	lib/ode/batch.h \
	lib/ode/batch_cpu.c \
	lib/ode/batch_gpu.c \
	lib/ode/binding.c \
	lib/ode/callback.h \
	lib/ode/choice.c \
	lib/ode/choice.h \
	lib/ode/chunks.c \
	lib/ode/chunks.h \
	lib/ode/control_math.h \
	lib/ode/course_math.h \
	lib/ode/device.h \
	lib/ode/event_math.h \
	lib/ode/exp4_math.h \
	lib/ode/exponential_math.h \
	lib/ode/exprb43_math.h \
	lib/ode/factor_math.h \
	lib/ode/gpu.h \
	lib/ode/gpu_kernel.c \
	lib/ode/integrate.c \
	lib/ode/job.h \
	lib/ode/krylov_math.h \
	lib/ode/lanes_kernel.h \
	lib/ode/method_loops.h \
	lib/ode/model.c \
	lib/ode/model.h \
	lib/ode/model_callback.c \
	lib/ode/model_text.c \
	lib/ode/operations_math.h \
	lib/ode/pair_math.h \
	lib/ode/phi_math.h \
	lib/ode/program.c \
	lib/ode/program.h \
	lib/ode/program_layout.h \
	lib/ode/program_math.h \
	lib/ode/radau_math.h \
	lib/ode/rk_math.h \
	lib/ode/rkc_math.h \
	lib/ode/rosenbrock_math.h \
	lib/ode/solve_math.h \
	lib/ode/solver.c \
	lib/ode/solver.h \
	lib/ode/source_program.c \
	lib/ode/stepper_math.h \
	lib/ode/team_lanes.h \
	lib/ode/team_math.h \
	lib/pairs/bins.c \
	lib/pairs/bins.h \
	lib/pairs/bins_cpu.c \
	lib/pairs/exclusions.c \
	lib/pairs/exclusions.h \
	lib/pairs/frame.c \
	lib/pairs/frame.h \
	lib/pairs/law_math.h \
	lib/pairs/near.c \
	lib/pairs/near.h \
	lib/pairs/near_cpu.c \
	lib/pairs/near_kernel.h \
	lib/pairs/near_loops.h \
	lib/pairs/near_sweep.h \
	lib/pairs/nearest.c \
	lib/pairs/nearest.h \
	lib/pairs/profile.c \
	lib/pairs/profile.h \
	lib/pairs/relative_math.h \
	lib/pairs/search_math.h \
	lib/pairs/tiles_cpu.c \
	lib/pairs/tiles_math.h \
	lib/pairs/virial_math.h \
	lib/particles/array_cpu.c \
	lib/particles/array_cpu.h \
	lib/particles/array_math.h \
	lib/particles/cell.c \
	lib/particles/cell.h \
	lib/particles/ids.c \
	lib/particles/ids.h \
	lib/particles/lattice_math.h \
	lib/particles/staging.c \
	lib/particles/staging.h \
	lib/particles/store.c \
	lib/particles/store.h \
	lib/particles/transfer.c
nodist_lib_libsvante_la_SOURCES = lib/ode/kernel_headers.c
lib_libsvante_la_LIBADD = lib/libmodel.la lib/libtext.la $(kernel_libraries) $(FFTW_LIBS) \
	$(YAML_LIBS)
lib_libsvante_la_LDFLAGS = -version-info 0:0:0 -no-undefined \
	-Wl,--version-script=$(srcdir)/lib/libsvante.sym
EXTRA_lib_libsvante_la_DEPENDENCIES = lib/libsvante.sym
EXTRA_DIST += lib/libsvante.sym lib/svante-cuda.sym

# The library carries these as text, to compile a model's kernel at run time.
kernel_headers = \
	include/svante/array.h \
	include/svante/context.h \
	include/svante/ode.h \
	lib/core/portable.h \
	lib/core/value.h \
	lib/kinetics/balance.cuh \
	lib/kinetics/border_math.h \
	lib/kinetics/cell_math.h \
	lib/kinetics/falloff_math.h \
	lib/kinetics/gas_math.h \
	lib/kinetics/general_math.h \
	lib/kinetics/inverse.cuh \
	lib/kinetics/layout.h \
	lib/kinetics/nasa_math.h \
	lib/kinetics/precision_math.h \
	lib/kinetics/precision_mixed.cuh \
	lib/kinetics/pressure_math.h \
	lib/kinetics/reactor.cuh \
	lib/kinetics/reactor_math.h \
	lib/kinetics/rounds_math.h \
	lib/kinetics/sparse_math.h \
	lib/kinetics/sums_math.h \
	lib/kinetics/sums_mixed.cuh \
	lib/kinetics/tail_math.h \
	lib/mechanism/constants.h \
	lib/ode/control_math.h \
	lib/ode/course_math.h \
	lib/ode/event_math.h \
	lib/ode/exp4_math.h \
	lib/ode/exponential_math.h \
	lib/ode/exprb43_math.h \
	lib/ode/factor_math.h \
	lib/ode/job.h \
	lib/ode/kernel.cuh \
	lib/ode/krylov_math.h \
	lib/ode/operations_math.h \
	lib/ode/pair_math.h \
	lib/ode/phi_math.h \
	lib/ode/prelude.cuh \
	lib/ode/program_group.cuh \
	lib/ode/program_layout.h \
	lib/ode/program_math.h \
	lib/ode/radau_math.h \
	lib/ode/rk_math.h \
	lib/ode/rkc_math.h \
	lib/ode/rosenbrock_math.h \
	lib/ode/solve_math.h \
	lib/ode/stepper_math.h \
	lib/ode/team_gpu.cuh \
	lib/ode/team_group.cuh \
	lib/ode/team_math.h \
	lib/ode/team_thread.cuh

lib/ode/kernel_headers.c: $(kernel_headers) build-aux/embed-headers
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(SHELL) $(srcdir)/build-aux/embed-headers $(srcdir) $(kernel_headers) > $@.part && \
	mv $@.part $@
CLEANFILES += lib/ode/kernel_headers.c

# The CPU kernels: one source, compiled for each instruction set.
kernel_sources = \
	lib/coulomb/allpairs_double.c \
	lib/coulomb/allpairs_float.c \
	lib/coulomb/batch_loops.c \
	lib/coulomb/ewald_loops.c \
	lib/dipolar/dipolar_double.c \
	lib/dipolar/dipolar_float.c \
	lib/kinetics/reactor_loops.c \
	lib/mesh/mesh_double.c \
	lib/mesh/mesh_float.c \
	lib/ode/callback_loops.c \
	lib/ode/exp4_loops.c \
	lib/ode/exprb43_loops.c \
	lib/ode/program_loops.c \
	lib/ode/radau_loops.c \
	lib/ode/rk_loops.c \
	lib/ode/rkc_loops.c \
	lib/ode/rosenbrock_loops.c \
	lib/pairs/near_double.c \
	lib/pairs/near_float.c
kernel_cflags = $(AM_CFLAGS) -ffp-contract=fast
kernel_libraries = lib/libscalar.la lib/libbaseline.la

lib_libscalar_la_SOURCES = $(kernel_sources)
lib_libscalar_la_CFLAGS = $(kernel_cflags) -DVECTOR_LEVEL=scalar \
	-DVECTOR_BYTES=0 -fno-tree-vectorize
lib_libbaseline_la_SOURCES = $(kernel_sources)
lib_libbaseline_la_CFLAGS = $(kernel_cflags) -DVECTOR_LEVEL=baseline \
	-DVECTOR_BYTES=16

if X86_64
kernel_libraries += lib/libavx2.la lib/libavx512.la
lib_libavx2_la_SOURCES = $(kernel_sources)
lib_libavx2_la_CFLAGS = $(kernel_cflags) -DVECTOR_LEVEL=avx2 \
	-DVECTOR_BYTES=32 -mavx2 -mfma
lib_libavx512_la_SOURCES = $(kernel_sources)
lib_libavx512_la_CFLAGS = $(kernel_cflags) -DVECTOR_LEVEL=avx512 \
	-DVECTOR_BYTES=64 -mavx512f -mavx512dq -mfma
endif

noinst_LTLIBRARIES += $(kernel_libraries)

cuda_sources = \
	lib/core/backend_cuda.cu \
	lib/core/queue_cuda.cu \
	lib/coulomb/allpairs_cuda.cu \
	lib/coulomb/allpairs_double_cuda.cu \
	lib/coulomb/allpairs_float_cuda.cu \
	lib/coulomb/batch_cuda.cu \
	lib/coulomb/bulk_cuda.cu \
	lib/coulomb/ewald_cuda.cu \
	lib/coulomb/modes_cuda.cu \
	lib/coulomb/strays_cuda.cu \
	lib/dipolar/dipolar_cuda.cu \
	lib/dipolar/dipolar_double_cuda.cu \
	lib/mesh/fft_cuda.cu \
	lib/mesh/mesh_cuda.cu \
	lib/ode/device_cuda.cu \
	lib/pairs/bins_cuda.cu \
	lib/pairs/near_cuda.cu \
	lib/pairs/near_double_cuda.cu \
	lib/pairs/tiles_cuda.cu \
	lib/particles/array_cuda.cu
EXTRA_DIST += \
	lib/core/cuda.cuh \
	lib/core/library.cuh \
	lib/core/reduce.cuh \
	lib/coulomb/allpairs_cuda.cuh \
	lib/coulomb/allpairs_loops.cuh \
	lib/coulomb/ewald_cuda.cuh \
	lib/dipolar/dipolar_cuda.cuh \
	lib/dipolar/direct_loops.cuh \
	lib/dipolar/screened_loops.cuh \
	lib/kinetics/balance.cuh \
	lib/kinetics/inverse.cuh \
	lib/kinetics/precision_mixed.cuh \
	lib/kinetics/reactor.cuh \
	lib/kinetics/sums_mixed.cuh \
	lib/math/fixed_sum.cuh \
	lib/math/real.cuh \
	lib/mesh/fft_cuda.cuh \
	lib/mesh/tile_cuda.cuh \
	lib/ode/kernel.cuh \
	lib/ode/prelude.cuh \
	lib/ode/program_group.cuh \
	lib/ode/team_gpu.cuh \
	lib/ode/team_group.cuh \
	lib/ode/team_thread.cuh \
	lib/pairs/near_cluster.cuh \
	lib/pairs/near_cuda.cuh \
	lib/pairs/near_loops.cuh \
	lib/pairs/near_search.cuh

include lib/dynamics/local.mk

if CUDA
pkglib_LTLIBRARIES = lib/svante-cuda.la
lib_svante_cuda_la_SOURCES = $(cuda_sources)
lib_svante_cuda_la_LIBADD = $(CUDA_LIBS)
lib_svante_cuda_la_LDFLAGS = -module -avoid-version -no-undefined \
	-Wl,--version-script=$(srcdir)/lib/svante-cuda.sym
EXTRA_lib_svante_cuda_la_DEPENDENCIES = lib/svante-cuda.sym
endif

cuda_flags = -O3 -std=c++17 -ftz=true $(CUDA_GENCODE) $(CUDA_WERROR) \
	--compiler-options=-Wall,-Wextra -Xfatbin -compress-all \
	-DPACKAGE_VERSION='"$(VERSION)"' \
	-DCUDA_LIBRARY_DIR='"$(CUDA_LIBRARY_DIR)"' \
	-DCUDA_ARCHITECTURES='"$(CUDA_ARCHITECTURES)"'

.cu.lo:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile \
		$(SHELL) $(srcdir)/build-aux/nvcc-wrapper $(NVCC) $(cuda_flags) \
		-I$(srcdir)/include -I$(srcdir)/lib $(NVCCFLAGS) \
		-MMD -MP -MT $@ -MF $@.d -c -o $@ $<

-include $(cuda_sources:.cu=.lo.d)
CLEANFILES += $(cuda_sources:.cu=.lo.d)
