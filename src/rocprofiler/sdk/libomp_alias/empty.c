/* Only the libraries' names matter. */
typedef int not_empty;
