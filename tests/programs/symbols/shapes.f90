! One of each kind of procedure that needs a name. It is only read, never run.
module fields
contains
  subroutine relax(cells)
    real :: cells(:)
    integer :: row
    !$omp parallel do
    do row = 1, size(cells)
      cells(row) = sin(cells(row))
    end do
  end subroutine
end module

subroutine solve(cells, rows)
  integer :: rows, row
  real :: cells(rows)
  !$omp parallel do
  do row = 1, rows
    cells(row) = cos(cells(row))
  end do
end subroutine

program shapes
  use fields
  real :: cells(100)
  integer :: row
  !$omp parallel do
  do row = 1, 100
    cells(row) = tan(real(row))
  end do
  call relax(cells)
  call solve(cells, 100)
  print *, cells
end program
