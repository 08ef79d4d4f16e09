! Planted loops. Tests find a line by the word in its comment.
module heat
  implicit none
contains
  subroutine relax(cells, side)
    integer, intent(in) :: side
    real(8), intent(inout) :: cells(side, side)
    integer :: row, column
    !$omp parallel do private(row) ! @relax
    do column = 1, side ! @relax_outer
      do row = 2, side ! @relax_inner
        cells(row, column) = cells(row - 1, column) * 0.5d0 + 1
      end do
    end do
  end subroutine
end module

subroutine total(cells, side, sum) ! @total
  implicit none
  integer, intent(in) :: side
  real(8), intent(in) :: cells(side, side)
  real(8), intent(inout) :: sum
  integer :: row, column
  do column = 1, side ! @total_outer
    do row = 1, side ! @total_inner
      sum = sum * 0.9d0 + cells(row, column)
    end do
  end do
end subroutine

program plate
  use heat
  implicit none
  character(16) :: word
  real(8), allocatable :: cells(:, :)
  real(8) :: sum
  integer :: rounds, round, side, row
  call get_command_argument(1, word)
  read (word, *) rounds
  side = 63 + command_argument_count()
  allocate (cells(side, side), source=1d0)
  sum = 0
  do round = 1, rounds
    call relax(cells, side)
    call total(cells, side, sum)
    !$omp parallel do ! @smooth
    do row = 1, side
      cells(:, row) = sqrt(cells(:, row) + 2)
    end do
  end do
  print *, sum
end program
