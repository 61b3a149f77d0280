! Cold hydrogen meets hot air, and the layer between them ignites. As a low-Mach
! flow code would, this program holds T, P and Y(cell, species), diffuses them
! itself, and has Svante react every cell that is warm enough.
!
!     gfortran mixing-layer.f90 $(pkg-config --libs svante) -o mixing-layer
!     ./mixing-layer hydrogen.yaml

! The part of svante.h that is used here.
module svante
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: svante_double = 0, svante_int32 = 2, svante_host = 0
  integer(c_int), parameter :: svante_mechanism_species = 0, svante_ode_skip = 12
  integer(c_int), parameter :: svante_constant_pressure = 0, svante_mass_fractions = 0
  integer(c_int), parameter :: svante_reactor_species = 0, svante_reactor_temperature = 1, &
                               svante_reactor_pressure = 2

  interface
    integer(c_int) function svante_context_create(context) bind(c)
      import
      type(c_ptr), intent(out) :: context
    end function

    type(c_ptr) function svante_context_message(context) bind(c)
      import
      type(c_ptr), value :: context
    end function

    integer(c_int) function svante_mechanism_load(context, path, thermo, phase, mechanism) bind(c)
      import
      type(c_ptr), value :: context, thermo, phase
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: mechanism
    end function

    integer(c_int) function svante_mechanism_get_count(mechanism, item, count) bind(c)
      import
      type(c_ptr), value :: mechanism
      integer(c_int), value :: item
      integer(c_int64_t), intent(out) :: count
    end function

    integer(c_int) function svante_mechanism_find(mechanism, item, name, index) bind(c)
      import
      type(c_ptr), value :: mechanism
      integer(c_int), value :: item
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(out) :: index
    end function

    integer(c_int) function svante_reactor_create(mechanism, constant, state, reactor) bind(c)
      import
      type(c_ptr), value :: mechanism
      integer(c_int), value :: constant, state
      type(c_ptr), intent(out) :: reactor
    end function

    integer(c_int) function svante_reactor_get_solver(reactor, ode) bind(c)
      import
      type(c_ptr), value :: reactor
      type(c_ptr), intent(out) :: ode
    end function

    integer(c_int) function svante_reactor_bind(reactor, array, first, datatype, place, &
                                                cell_stride, species_stride) bind(c)
      import
      type(c_ptr), value :: reactor, first
      integer(c_int), value :: array, datatype, place
      integer(c_int64_t), value :: cell_stride, species_stride
    end function

    integer(c_int) function svante_ode_bind(ode, array, first, datatype, place, &
                                            system_stride, component_stride) bind(c)
      import
      type(c_ptr), value :: ode, first
      integer(c_int), value :: array, datatype, place
      integer(c_int64_t), value :: system_stride, component_stride
    end function

    integer(c_int) function svante_reactor_advance(reactor, count, seconds, failed) bind(c)
      import
      type(c_ptr), value :: reactor
      integer(c_int64_t), value :: count
      real(c_double), value :: seconds
      integer(c_int64_t), intent(out) :: failed
    end function

    subroutine svante_reactor_destroy(reactor) bind(c)
      import
      type(c_ptr), value :: reactor
    end subroutine

    subroutine svante_mechanism_destroy(mechanism) bind(c)
      import
      type(c_ptr), value :: mechanism
    end subroutine

    subroutine svante_context_destroy(context) bind(c)
      import
      type(c_ptr), value :: context
    end subroutine

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface
end module

program mixing_layer
  use, intrinsic :: iso_fortran_env, only: error_unit
  use svante
  implicit none

  integer, parameter :: dp = c_double, steps = 300
  integer(c_int64_t), parameter :: cells = 60, packed = 0
  real(dp), parameter :: width = 4e-5_dp       ! m, of a cell
  real(dp), parameter :: diffusivity = 3e-4_dp ! m^2/s, of all species and of temperature
  real(dp), parameter :: dt = 1e-6_dp, cold = 600, burning = 1800

  ! Svante keeps their addresses, and changes them in calls that do not name them.
  real(dp), target, volatile :: temperature(cells), pressure(cells)
  real(dp), target, volatile, allocatable :: fractions(:, :)
  integer(c_int32_t), target, volatile :: is_cold(cells)

  type(c_ptr) :: context, mechanism, reactor
  integer(c_int64_t) :: species, failed, k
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
    integer(c_int), intent(in) :: status
    character(kind=c_char), pointer :: message(:)

    if (status == 0) return
    call c_f_pointer(svante_context_message(context), message, &
                     [strlen(svante_context_message(context))])
    write (error_unit, '(*(a))') 'mixing-layer: ', message
    flush (error_unit)
    stop 1
  end subroutine

  subroutine set_up_chemistry()
    character(4096) :: path
    type(c_ptr) :: solver

    if (command_argument_count() /= 1) error stop 'name a mechanism, such as hydrogen.yaml'
    call get_command_argument(1, path)
    call check(svante_context_create(context))
    call check(svante_mechanism_load(context, trim(path)//c_null_char, c_null_ptr, c_null_ptr, &
                                     mechanism))
    call check(svante_mechanism_get_count(mechanism, svante_mechanism_species, species))
    allocate (fractions(cells, species))

    call check(svante_reactor_create(mechanism, svante_constant_pressure, svante_mass_fractions, &
                                     reactor))
    call check(svante_reactor_bind(reactor, svante_reactor_temperature, c_loc(temperature), &
                                   svante_double, svante_host, packed, packed))
    call check(svante_reactor_bind(reactor, svante_reactor_pressure, c_loc(pressure), &
                                   svante_double, svante_host, packed, packed))
    call check(svante_reactor_bind(reactor, svante_reactor_species, c_loc(fractions), &
                                   svante_double, svante_host, c_sizeof(dt), cells * c_sizeof(dt)))
    call check(svante_reactor_get_solver(reactor, solver))
    call check(svante_ode_bind(solver, svante_ode_skip, c_loc(is_cold), &
                               svante_int32, svante_host, packed, packed))
  end subroutine

  ! In the mechanism's order, counted from 1.
  function place_of(name) result(place)
    character(*), intent(in) :: name
    integer(c_int64_t) :: place

    call check(svante_mechanism_find(mechanism, svante_mechanism_species, name//c_null_char, place))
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
