"""One module per public function; `amda` exposes each under its own name."""
