! Computes and sleeps under a frame of 2 MB, an automatic array of 2 MB, and deep recursion.
module frames
  use iso_c_binding
  implicit none
  interface
    subroutine usleep(microseconds) bind(c)
      import :: c_int
      integer(c_int), value :: microseconds
    end subroutine
  end interface
  real(8), volatile :: total = 0
contains
  subroutine spin(values) bind(c)
    real(8) :: values(*), start, now
    integer :: i
    call cpu_time(start)
    now = start
    do while (now - start < 0.2)
      do i = 1, 1000000
        total = total + values(1)
      end do
      call cpu_time(now)
    end do
  end subroutine

  recursive subroutine fixed() bind(c)
    real(8) :: values(250000)
    values = total
    call spin(values)
    call usleep(200000)
    total = sum(values)
  end subroutine

  subroutine automatic(count) bind(c)
    integer :: count
    real(8) :: values(count)
    values = total
    call spin(values)
    call usleep(200000)
    total = sum(values)
  end subroutine

  recursive subroutine descend(depth) bind(c)
    integer :: depth
    if (depth > 1) then
      call descend(depth - 1)
    else
      call spin([0d0])
      call usleep(200000)
    end if
    total = total + 1
  end subroutine

  subroutine solve(count) bind(c)
    integer :: count
    call fixed()
    call automatic(count)
    call descend(count / 50)
    total = 0
  end subroutine
end module

program large_frames
  use frames
  call solve(250000 + command_argument_count())
end program
