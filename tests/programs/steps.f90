! The same steps as steps.c and steps.cpp.
program steps
  use iso_c_binding
  implicit none

  interface
    integer(c_int) function push(name) bind(c, name="roctxRangePushA")
      import
      character(kind=c_char) :: name(*)
    end function
    integer(c_int) function pop() bind(c, name="roctxRangePop")
      import
    end function
  end interface

  integer :: step, level, entries

  entries = 0
  do step = 1, 10
    level = push("step"//c_null_char)
    !$omp parallel num_threads(3) private(level)
    level = push("work"//c_null_char)
    !$omp critical
    entries = entries + 1
    !$omp end critical
    level = pop()
    !$omp end parallel
    level = pop()
  end do
  print "(i0)", entries
end program
