! Madelung's constants of alternating charges on a line, a square lattice and a
! cubic one, from one solver whose particles and periodic axes change.
!
!     gfortran $(pkg-config --variable=fortran_source svante) madelung.f90 \
!         $(pkg-config --libs svante) -o madelung
program madelung
  use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
  use svante
  implicit none

  integer, parameter :: side = 4
  real(real64), parameter :: cell(3, 3) = side * reshape([1, 0, 0, 0, 1, 0, 0, 0, 1], [3, 3])

  type(svante_context) :: context
  type(svante_particles) :: particles
  type(svante_coulomb) :: solver

  call check(svante_context_create(context))
  call check(svante_particles_create(context, 0_int64, particles))
  call check(svante_coulomb_create(particles, solver))
  call check(svante_coulomb_set_accuracy(solver, relative=1e-10_real64, absolute=0.0_real64))

  call report('line  ', [side, 1, 1], svante_periodic_a)
  call report('square', [side, side, 1], ior(svante_periodic_a, svante_periodic_b))
  call report('cube  ', [side, side, side], svante_periodic_all)

  call svante_coulomb_destroy(solver)
  call svante_particles_destroy(particles)
  call svante_context_destroy(context)

contains

  subroutine report(name, sites, periodic)
    character(*), intent(in) :: name
    integer, intent(in) :: sites(3), periodic
    real(real64) :: position(3, product(sites)), potential(product(sites))
    integer :: charge(product(sites)), i, j, k

    position = reshape([(((i, j, k, i=1, sites(1)), j=1, sites(2)), k=1, sites(3))], shape(position))
    charge = (-1)**nint(sum(position, dim=1))

    call check(svante_particles_set_count(particles, size(charge, kind=int64)))
    call check(svante_particles_set_cell(particles, cell, periodic))
    call check(svante_particles_set(particles, svante_position, position))
    call check(svante_particles_set(particles, svante_charge, charge))
    call check(svante_particles_clear(particles, svante_output_all))
    call check(svante_coulomb_compute(solver, svante_output_potential))
    call check(svante_particles_get(particles, svante_potential, potential, svante_overwrite))
    print '(a, f12.8)', name, -sum(charge * potential) / size(charge)
  end subroutine

  subroutine check(status)
    integer, intent(in) :: status

    if (status == svante_ok) return
    write (error_unit, '(2a)') 'madelung: ', svante_context_message(context)
    flush (error_unit)
    stop 1
  end subroutine
end program
