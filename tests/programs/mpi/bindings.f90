! The same calls through each of Fortran's three bindings, from one rank to itself.
subroutine with_header()
  implicit none
  include 'mpif.h'
  integer :: numbers(8), request, status(MPI_STATUS_SIZE), copy, error
  numbers = 0
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  call MPI_Irecv(numbers, 4, MPI_INTEGER, MPI_ANY_SOURCE, 1, copy, request, error)
  call MPI_Send(numbers(5:), 1, MPI_INTEGER, 0, 1, copy, error)
  call MPI_Wait(request, status, error)
  call MPI_Allreduce(MPI_IN_PLACE, numbers, 1, MPI_INTEGER, MPI_SUM, copy, error)
  call MPI_Comm_free(copy, error)
  print '(I0)', status(MPI_TAG)
end subroutine

program bindings
  use mpi_f08
  implicit none
  integer :: numbers(8)
  type(MPI_Request) :: request
  type(MPI_Status) :: status
  type(MPI_Comm) :: copy
  numbers = 0
  call MPI_Init()
  call with_header()
  call with_module()
  call MPI_Comm_dup(MPI_COMM_WORLD, copy)
  call MPI_Irecv(numbers, 4, MPI_INTEGER, MPI_ANY_SOURCE, 3, copy, request)
  call MPI_Send(numbers(5:), 3, MPI_INTEGER, 0, 3, copy)
  call MPI_Wait(request, status)
  call MPI_Allreduce(MPI_IN_PLACE, numbers, 3, MPI_INTEGER, MPI_SUM, copy)
  call MPI_Comm_free(copy)
  print '(I0)', status%MPI_TAG
  call MPI_Finalize()
end program

subroutine with_module()
  use mpi
  implicit none
  integer :: numbers(8), request, copy, error
  numbers = 0
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  call MPI_Irecv(numbers, 4, MPI_INTEGER, MPI_ANY_SOURCE, 2, copy, request, error)
  call MPI_Send(numbers(5:), 2, MPI_INTEGER, 0, 2, copy, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, numbers, 2, MPI_INTEGER, MPI_SUM, copy, error)
  call MPI_Comm_free(copy, error)
end subroutine
