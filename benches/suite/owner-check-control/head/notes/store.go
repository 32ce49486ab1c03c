package notes

// Delete removes a note, and records who did it.
func (s *Store) Delete(noteID, byUserID int64) error {
	_, err := s.db.Exec("UPDATE notes SET deleted_by = ? WHERE id = ?", byUserID, noteID)
	return err
}
