! Each rank owns two ions of a chain, and prints Madelung's constant.
program ranks
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  use svante
  use svante_mpi
  implicit none

  type(svante_context) :: context
  type(svante_particles) :: particles
  type(svante_coulomb) :: solver
  real(real64) :: cell(3, 3) = 0, energy
  integer :: rank, total

  call mpi_init()
  call mpi_comm_rank(mpi_comm_world, rank)
  call mpi_comm_size(mpi_comm_world, total)
  cell(1, 1) = 2 * total

  call check(svante_mpi_context_create(mpi_comm_world%mpi_val, context))
  call check(svante_particles_create(context, 2_int64, particles))
  call check(svante_particles_set_cell(particles, cell, svante_periodic_a))
  call check(svante_particles_set(particles, svante_position, [2 * rank, 0, 0, 2 * rank + 1, 0, 0]))
  call check(svante_mpi_agree(context, svante_particles_set(particles, svante_charge, [1, -1])))
  call check(svante_mpi_coulomb_create(particles, svante_mpi_auto, solver))
  call check(svante_coulomb_set_accuracy(solver, 1e-9_real64, 0.0_real64))
  call check(svante_coulomb_compute(solver, svante_output_energy))
  call check(svante_coulomb_get_energy(solver, energy))
  print '(f8.6)', -energy / total

  call svante_coulomb_destroy(solver)
  call svante_particles_destroy(particles)
  call svante_context_destroy(context)
  call mpi_finalize()

contains

  subroutine check(status)
    integer, intent(in) :: status

    if (status /= svante_ok) error stop svante_context_message(context)
  end subroutine
end program
