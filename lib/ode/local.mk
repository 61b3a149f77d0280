lib_libsvante_la_SOURCES += \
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
	lib/ode/team_math.h

lib_libmodel_la_SOURCES += \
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

kernel_headers += \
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

kernel_sources += \
	lib/ode/callback_loops.c \
	lib/ode/exp4_loops.c \
	lib/ode/exprb43_loops.c \
	lib/ode/program_loops.c \
	lib/ode/radau_loops.c \
	lib/ode/rk_loops.c \
	lib/ode/rkc_loops.c \
	lib/ode/rosenbrock_loops.c

cuda_sources += \
	lib/ode/device_cuda.cu
