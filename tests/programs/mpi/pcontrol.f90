! As pcontrol.c.
program pcontrol
  implicit none
  include 'mpif.h'
  integer :: numbers(8), error, step
  integer, parameter :: levels(5) = [2, 0, 2, 1, -1]
  numbers = 0
  call MPI_Init(error)
  call MPI_Bcast(numbers, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  do step = 1, 5
    call MPI_Pcontrol(levels(step))
    call MPI_Bcast(numbers, step + 1, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  end do
  call MPI_Finalize(error)
end program
