package dev.millpond.spring.tenants;

import org.springframework.data.jpa.repository.JpaRepository;

interface Notes extends JpaRepository<Note, String> {}
