! As every.h, for what Fortran does in a way of its own.
program every
  use omp_lib
  implicit none
  character(len=32) :: part
  integer :: total = 0

  call get_command_argument(1, part)
  select case (part)
  case ("loops"); call loops()
  case ("arrays"); call arrays()
  case ("blocks"); call blocks()
  case ("locks"); call locks()
  case ("tasks"); call tasks()
  case ("clock"); call clock()
  case default
    print '(a)', "loops", "arrays", "blocks", "locks", "tasks", "clock"
    stop
  end select
  print '(i0)', total

contains

  subroutine loops()
    integer :: at, sum
    sum = 0
    !$omp parallel do schedule(dynamic) reduction(+:sum)
    do at = 1000, 1, -1
      sum = sum + at
    end do
    !$omp parallel do schedule(guided) ordered
    do at = 1, 3
      !$omp ordered
      sum = sum * 10 + at
      !$omp end ordered
    end do
    total = sum
  end subroutine

  subroutine arrays()
    integer :: values(100)
#ifdef __GFORTRAN__
    !$omp parallel workshare
    values = 2
    !$omp end parallel workshare
#else
    !$omp parallel
    !$omp single
    values = 2
    !$omp end single
    !$omp end parallel
#endif
    total = sum(values)
  end subroutine

  subroutine blocks()
    integer :: count
    count = 0
    !$omp parallel
    !$omp sections
    !$omp section
    !$omp atomic
    count = count + 10
    !$omp section
    !$omp atomic
    count = count + 100
    !$omp end sections
    !$omp critical (named)
    count = count + 1
    !$omp end critical (named)
    !$omp barrier
    !$omp master
    total = count
    !$omp end master
    !$omp end parallel
  end subroutine

  subroutine locks()
    integer(omp_lock_kind) :: plain
    integer(omp_nest_lock_kind) :: nest
    call omp_init_lock(plain)
    call omp_init_nest_lock(nest)
    !$omp parallel
    call omp_set_lock(plain)
    call omp_set_nest_lock(nest)
    total = total + omp_test_nest_lock(nest)
    call omp_unset_nest_lock(nest)
    call omp_unset_nest_lock(nest)
    call omp_unset_lock(plain)
    !$omp end parallel
    if (omp_test_lock(plain)) total = total + 100
    call omp_unset_lock(plain)
    call omp_destroy_lock(plain)
    call omp_destroy_nest_lock(nest)
  end subroutine

  subroutine tasks()
    integer :: values(50), cell
    values = 1
    !$omp parallel
    !$omp single
    !$omp taskgroup
    !$omp task depend(out:cell) shared(cell)
    cell = 7
    !$omp end task
    !$omp task depend(in:cell) shared(cell, values)
    total = cell * sum(values)
    !$omp end task
    !$omp end taskgroup
    !$omp end single
    !$omp end parallel
  end subroutine

  ! Single precision holds the time since a boot, and not that since 1970.
  subroutine clock()
#ifdef __GFORTRAN__
    real :: began
#else
    double precision :: began
#endif
    integer(8) :: first, now, rate
    began = omp_get_wtime()
    call system_clock(first, rate)
    now = first
    do while (now - first < rate / 2)
      call system_clock(now)
    end do
    !$omp parallel
    !$omp master
    if (real(omp_get_wtime(), kind(began)) > began) total = 1
    !$omp end master
    !$omp end parallel
  end subroutine

end program
