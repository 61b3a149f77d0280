! Each way in which an argument crosses between Fortran and C.
module checks
  use, intrinsic :: iso_c_binding
  use svante
  implicit none

  integer, parameter :: dp = c_double, long = c_int64_t
  type(svante_context) :: context
  character(200) :: last_line = ''

contains

  subroutine must(status)
    integer, intent(in) :: status

    if (status /= svante_ok) error stop svante_context_message(context)
  end subroutine

  subroutine check(name, passed)
    character(*), intent(in) :: name
    logical, intent(in) :: passed

    print '(2a)', merge('passed: ', 'failed: ', passed), name
  end subroutine

  subroutine keep_line(user, level, line) bind(c)
    type(c_ptr), value :: user
    integer(c_int), value :: level
    character(kind=c_char), intent(in) :: line(*)

    last_line = svante_string(line)
  end subroutine

  ! A spring to the origin, whose stiffness is the user's.
  integer(c_int) function spring(user, step, count, cell, position, force, energy, virial, stream) bind(c)
    type(c_ptr), value :: user, stream
    integer(long), value :: step, count
    real(dp), intent(in) :: cell(3, 3), position(3, *)
    real(dp), intent(inout) :: force(3, *)
    real(dp), intent(inout), optional :: energy, virial(3, 3)
    real(dp), pointer :: stiffness

    call c_f_pointer(user, stiffness)
    force(:, :count) = force(:, :count) - stiffness * position(:, :count)
    if (present(energy)) energy = energy + stiffness * sum(position(:, :count)**2) / 2
    spring = 0
  end function

  subroutine strings()
    character(20) :: padded = 'cpu'
    character(:), allocatable :: text
    type(svante_ode_model) :: model
    real(dp) :: start

    call check('no message before a failure', len(svante_context_message(context)) == 0)
    call must(svante_context_set_device(context, padded))
    call must(svante_context_get_device(context, text))
    call check('a padded string goes in, and an exact one comes out', text == 'cpu' .and. len(text) == 3)
    call check('an absent string is NULL', svante_context_set_device(context) == svante_error_argument)
    call check('a failure has a status', svante_context_check_device(context, 'abacus') == svante_error_argument)
    call check('and a message', index(svante_context_message(context), 'abacus') > 0)
    call check('a string as a result', svante_ode_outcome_string(svante_ode_done) == 'ok')

    call must(svante_ode_model_parse(context, "init prey=3"//new_line('a')//"prey' = -prey", model))
    call must(svante_ode_model_describe(model, svante_ode_variable, 0_long, value=start))
    call must(svante_ode_model_describe(model, svante_ode_variable, 0_long, name=text))
    call check('outputs may be left out', text == 'prey' .and. nint(start) == 3)
    call svante_ode_model_destroy(model)
    call check('a destroyed handle is null', .not. c_associated(model%address))
    call svante_ode_model_destroy(model)
  end subroutine

  subroutine copied_arrays()
    type(svante_particles) :: particles
    integer :: i
    integer, parameter :: x(3, 4) = reshape([(i, i=1, 12)], [3, 4])
    real(dp), target :: flat(12), rows(4, 3), wide(6, 8)
    real(c_float) :: single(3, 4)
    integer(long) :: ids(4)
    type :: ion
      real(dp) :: mass = 0
      real(c_float) :: charge = 0
    end type
    type(ion), target :: ions(4)

    call must(svante_particles_create(context, 4_long, particles))
    call must(svante_particles_set(particles, svante_position, x))
    call must(svante_particles_get(particles, svante_position, c_loc(flat), svante_double, svante_host, &
                                   0_long, 0_long, svante_overwrite))
    call check('columns go in, and an address takes them out', all(nint(flat) == [x]))
    call must(svante_particles_get(particles, svante_position, flat, svante_add))
    call check('a flat array', all(nint(flat) == 2 * [x]))
    call must(svante_particles_get(particles, svante_position, rows, svante_overwrite, transposed=.true.))
    call check('rows', all(nint(rows) == transpose(x)))
    call must(svante_particles_get(particles, svante_position, single, svante_overwrite, transposed=.false.))
    call check('single precision', all(nint(single) == x))

    wide = 0
    call must(svante_particles_get(particles, svante_position, wide(::2, 8:1:-2), svante_overwrite))
    call check('a section, backwards', all(nint(wide(::2, 8:1:-2)) == x) .and. nint(sum(wide)) == sum(x))
    call must(svante_particles_set(particles, svante_id, 2_long**40 + x(2, :)))
    call must(svante_particles_get(particles, svante_id, ids(4:1:-1), svante_overwrite))
    call check('wide integers', all(ids(4:1:-1) == 2_long**40 + x(2, :)))
    ions%charge = [1, 2, 3, 4]
    call must(svante_particles_set(particles, svante_charge, ions%charge))
    call must(svante_particles_get(particles, svante_charge, ions%mass, svante_overwrite))
    call check('components of a derived type', all(nint(ions%mass) == [1, 2, 3, 4]))

    call must(svante_particles_set_components(particles, svante_velocity, [(c_loc(rows(1, i)), i=3, 1, -1)], &
                                              svante_double, svante_host, 0_long))
    call must(svante_particles_get(particles, svante_velocity, single, svante_overwrite))
    call check('an address for each component', all(nint(single) == x(3:1:-1, :)))

    call must(svante_particles_set_count(particles, 1_long))
    call must(svante_particles_set(particles, svante_position, rows(4:4, :), transposed=.true.))
    call must(svante_particles_get(particles, svante_position, single(:, 1:1), svante_overwrite))
    call check('one particle', all(nint(single(:, 1)) == x(:, 4)))
    call must(svante_particles_set_count(particles, 0_long))
    call check('none', svante_particles_set(particles, svante_position, x(:, :0)) == svante_ok)
    call svante_particles_destroy(particles)
  end subroutine

  subroutine bound_arrays()
    real(dp), target, volatile, allocatable :: state(:, :)
    real(c_float), target, volatile :: rate(0:2)
    integer, target, volatile :: outcome(3)
    type(svante_ode_model) :: model
    type(svante_ode) :: ode

    call must(svante_ode_model_parse(context, "par k=1"//new_line('a')//"x' = -k*x"//new_line('a')//"y' = k", model))
    call must(svante_ode_create(model, ode))
    allocate (state(0, 2))
    call must(svante_ode_bind(ode, svante_ode_state, state, transposed=.true.))
    call check('an empty array is bound', svante_ode_integrate(ode, 0_long, 0.0_dp, 1.0_dp) == svante_ok)

    deallocate (state)
    allocate (state(-1:1, 2))
    call must(svante_ode_bind(ode, svante_ode_state, state, transposed=.true.))
    call must(svante_ode_bind(ode, svante_ode_parameters, rate))
    call must(svante_ode_bind(ode, svante_ode_outcome, outcome))
    state = 1
    rate = [1, 2, 3]
    outcome = -1
    call must(svante_ode_integrate(ode, 3_long, 0.0_dp, 1.0_dp))
    call check('bound arrays are used in place, whatever their bounds', all(outcome == svante_ode_done) .and. &
               all(abs(state(:, 1) - exp(-rate)) < 1e-5_dp .and. nint(state(:, 2)) == [2, 3, 4]))
    call svante_ode_destroy(ode)
    call svante_ode_model_destroy(model)
  end subroutine

  subroutine callbacks()
    type(svante_particles) :: particles
    type(svante_dynamics) :: dynamics
    type(svante_mechanism) :: mechanism
    real(dp), target :: stiffness = 4
    real(dp) :: x(3), energy
    integer :: file, status

    call must(svante_particles_create(context, 1_long, particles))
    call must(svante_particles_set(particles, svante_position, [0, 1, 0]))
    call must(svante_dynamics_create(particles, dynamics))
    call must(svante_dynamics_set_coulomb(dynamics, svante_coulomb()))
    call must(svante_dynamics_add_force_callback(dynamics, spring, c_loc(stiffness), svante_host))
    call must(svante_dynamics_set_time_step(dynamics, 0.01_dp))
    call must(svante_dynamics_run(dynamics, 100_long, 0))
    call must(svante_particles_get(particles, svante_position, x, svante_overwrite))
    call must(svante_dynamics_get_figure(dynamics, svante_dynamics_potential, energy))
    call check("a callback's spring swings", abs(x(2) - cos(2.0_dp)) < 1e-4_dp)
    call check('and has its energy', abs(energy - 2 * cos(2.0_dp)**2) < 1e-4_dp)
    call svante_dynamics_destroy(dynamics)
    call svante_particles_destroy(particles)

    open (newunit=file, file='bad.ck')
    write (file, '(a)') 'ELEMENTS Qq END'
    close (file)
    call must(svante_context_set_log(context, svante_log_warning, keep_line))
    status = svante_mechanism_load(context, 'bad.ck', mechanism=mechanism)
    call check('the log gets a line', status == svante_error_format .and. index(last_line, 'bad.ck') == 1)
    last_line = ''
    call must(svante_context_set_log(context, svante_log_warning))
    status = svante_mechanism_load(context, 'bad.ck', mechanism=mechanism)
    call check('an absent callback is NULL', last_line == '')
  end subroutine
end module

program arguments
  use checks
  implicit none

  call must(svante_context_create(context))
  call strings()
  call copied_arrays()
  call bound_arrays()
  call callbacks()
  call svante_context_destroy(context)
end program
