! Cold hydrogen meets hot air, and the layer between them ignites. As a low-Mach
! flow code would, this program holds T, P and Y(cell, species), diffuses them
! itself, and has Svante react every cell that is warm enough.
!
!     gfortran $(pkg-config --variable=fortran_source svante) mixing-layer.f90 \
!         $(pkg-config --libs svante) -o mixing-layer
!     ./mixing-layer hydrogen.yaml
program mixing_layer
  use, intrinsic :: iso_fortran_env, only: error_unit, int64, dp => real64
  use svante
  implicit none

  integer, parameter :: steps = 300
  integer(int64), parameter :: cells = 60
  real(dp), parameter :: width = 4e-5_dp       ! m, of a cell
  real(dp), parameter :: diffusivity = 3e-4_dp ! m^2/s, of all species and of temperature
  real(dp), parameter :: dt = 1e-6_dp, cold = 600, burning = 1800

  ! Svante keeps their addresses, and changes them in calls that do not name them.
  real(dp), target, volatile :: temperature(cells), pressure(cells)
  real(dp), target, volatile, allocatable :: fractions(:, :)
  integer, target, volatile :: is_cold(cells)

  type(svante_context) :: context
  type(svante_mechanism) :: mechanism
  type(svante_reactor) :: reactor
  integer(int64) :: species, failed, k
  integer :: step, first_burning = 0

  call set_up_chemistry()
  pressure = 101325
  fractions = 0
  temperature(:cells / 2) = 300
  fractions(:cells / 2, place_of('H2')) = 0.1_dp
  fractions(:cells / 2, place_of('N2')) = 0.9_dp
  temperature(cells / 2 + 1:) = 1400
  fractions(cells / 2 + 1:, place_of('O2')) = 0.23_dp
  fractions(cells / 2 + 1:, place_of('N2')) = 0.77_dp

  do step = 1, steps
    temperature = diffused(temperature)
    do k = 1, species
      fractions(:, k) = diffused(fractions(:, k))
    end do
    is_cold = merge(1, 0, temperature < cold)
    call check(svante_reactor_advance(reactor, cells, dt, failed))
    if (failed > 0) error stop 'the chemistry failed in some cells'
    if (first_burning == 0 .and. maxval(temperature) > burning) first_burning = step
  end do
  print '(a, es9.3, a)', 'burns after  ', first_burning * dt, ' s'
  print '(a, f0.2, a)', 'hottest cell ', maxval(temperature), ' K'
  print '(a, f8.6)', 'most water   ', maxval(fractions(:, place_of('H2O')))

  call svante_reactor_destroy(reactor)
  call svante_mechanism_destroy(mechanism)
  call svante_context_destroy(context)
  deallocate (fractions)

contains

  subroutine check(status)
    integer, intent(in) :: status

    if (status == svante_ok) return
    write (error_unit, '(2a)') 'mixing-layer: ', svante_context_message(context)
    flush (error_unit)
    stop 1
  end subroutine

  subroutine set_up_chemistry()
    character(4096) :: path
    type(svante_ode) :: solver

    if (command_argument_count() /= 1) error stop 'name a mechanism, such as hydrogen.yaml'
    call get_command_argument(1, path)
    call check(svante_context_create(context))
    call check(svante_mechanism_load(context, path, mechanism=mechanism))
    call check(svante_mechanism_get_count(mechanism, svante_mechanism_species, species))
    allocate (fractions(cells, species))

    call check(svante_reactor_create(mechanism, svante_constant_pressure, svante_mass_fractions, &
                                     reactor))
    call check(svante_reactor_bind(reactor, svante_reactor_temperature, temperature))
    call check(svante_reactor_bind(reactor, svante_reactor_pressure, pressure))
    call check(svante_reactor_bind(reactor, svante_reactor_species, fractions, transposed=.true.))
    call check(svante_reactor_get_solver(reactor, solver))
    call check(svante_ode_bind(solver, svante_ode_skip, is_cold))
  end subroutine

  ! In the mechanism's order, counted from 1.
  function place_of(name) result(place)
    character(*), intent(in) :: name
    integer(int64) :: place

    call check(svante_mechanism_find(mechanism, svante_mechanism_species, name, place))
    if (place < 0) error stop 'the mechanism needs H2, O2, N2 and H2O'
    place = place + 1
  end function

  ! One explicit step, with no flux through the ends.
  function diffused(u)
    real(dp), intent(in) :: u(cells)
    real(dp) :: diffused(cells)

    diffused = u + diffusivity * dt / width**2 * &
               (eoshift(u, -1, u(1)) - 2 * u + eoshift(u, 1, u(cells)))
  end function
end program
