exampledir = $(docdir)/examples

dist_example_SCRIPTS = examples/relax-salt.py
dist_example_DATA = \
	examples/CMakeLists.txt \
	examples/README.md \
	examples/bn-nanotube.xyz \
	examples/chain.c \
	examples/electrolyte-mpi.c \
	examples/film.xyz \
	examples/flame.c \
	examples/hydrogen.yaml \
	examples/lorenz.ode \
	examples/madelung.f90 \
	examples/mixing-layer.f90 \
	examples/morse.c \
	examples/plasma.cu \
	examples/pore.data \
	examples/reaction-diffusion.c \
	examples/robertson.ode \
	examples/salt.xyz \
	examples/svante_ase.py \
	examples/water.data
