package diag

// failure is the panic that carries an error from Fail to Catch.
type failure struct{ err *Error }

// Fail unwinds to the nearest Catch, which spares each step of a recursive descent an error result.
func Fail(err *Error) { panic(failure{err}) }

// Catch runs body, and returns the error that it passed to Fail.
func Catch(body func()) (err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case failure:
			err = caught.err
		default:
			panic(caught)
		}
	}()
	body()
	return nil
}
